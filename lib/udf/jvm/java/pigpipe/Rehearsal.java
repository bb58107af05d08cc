package pigpipe;

import java.util.Arrays;
import java.util.Collections;
import org.apache.hadoop.mapreduce.Job;
import org.apache.pig.builtin.PigStorage;
import org.apache.pig.data.BagFactory;
import org.apache.pig.impl.util.Utils;

/** Does what most stages do, so that the JVM can archive the classes that this loads. */
public final class Rehearsal {
    private Rehearsal() {}

    /** Runs in a scratch folder. */
    public static void main(String[] args) throws Exception {
        Class.forName(Worker.class.getName());
        Host.adoptThread();
        Object text = Schemas.toValue(Utils.getSchemaFromString("text:chararray"));
        Service functions = new Functions();
        ask(functions, "describe", "UPPER", Collections.emptyList(), false, text);
        ask(functions, "open", 1, "UPPER", Collections.emptyList(), false, text);
        ask(functions, "exec", 1, 1, Collections.emptyList(), "word");
        ask(functions, "finish", 1);
        BagFactory.getInstance().newDefaultBag();

        PigStorage storage = new PigStorage();
        Job job = Job.getInstance(Host.configuration());
        storage.setLocation(".", job);
        storage.getInputFormat().getSplits(job);
        storage.setStoreLocation("out", job);
        storage.getOutputFormat().checkOutputSpecs(job);
        System.exit(0);
    }

    private static void ask(Service service, String action, Object... arguments) throws Exception {
        Encoder results = new Encoder();
        results.start();
        service.serve(action, new Decoder(Encoder.encode(Arrays.asList(arguments))), results);
    }
}
