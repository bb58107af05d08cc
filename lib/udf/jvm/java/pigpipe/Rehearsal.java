package pigpipe;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.pig.FuncSpec;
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

        List<Object> none = Collections.emptyList();
        Service store = new Stores();
        ask(store, "describe", "PigStorage", none, "rows", "", text);
        ask(store, "validate");
        ask(store, "open", 1, false, 0);
        ask(store, "put", Arrays.asList("word"));
        ask(store, "commit");

        Loads load = new Loads();
        ask(load, "describe", "PigStorage", none, "rows", "", text);
        ask(load, "plan", text, none, Arrays.asList(0), 0, 1);
        ask(new SplitReader(), "open", load.target.signature, 0);

        rehearseJython(text);
        System.exit(0);
    }

    private static void rehearseJython(Object parameters) throws Exception {
        String source = "@outputSchema('text:chararray')\ndef f(text):\n    return text.upper()\n";
        Files.write(Paths.get("f.py"), source.getBytes(StandardCharsets.UTF_8));
        FuncSpec spec;
        try {
            spec = Scripts.load("jython", "f.py", true).get("f");
        } catch (Failure e) {
            return; // the engine's jar is not there
        }
        Service functions = new Functions();
        ask(functions, "open", 1, spec.getClassName(), Arrays.asList(spec.getCtorArgs()), false, parameters);
        ask(functions, "exec", 1, 1, Collections.emptyList(), "word");
    }

    private static void ask(Service service, String action, Object... arguments) throws Exception {
        Encoder results = new Encoder();
        results.start();
        service.serve(action, new Decoder(Encoder.encode(Arrays.asList(arguments))), results);
    }
}
