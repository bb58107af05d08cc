package pigpipe;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobClient;
import org.apache.pig.FuncSpec;
import org.apache.pig.PigRunner.ReturnCode;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POStore;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.io.FileSpec;
import org.apache.pig.impl.plan.OperatorKey;
import org.apache.pig.tools.pigstats.InputStats;
import org.apache.pig.tools.pigstats.OutputStats;
import org.apache.pig.tools.pigstats.PigStats;

/** The result of a pipeline. Its outputs are Pig's own class, which reads the rows back with the storer's loader. */
public final class RunStats extends PigStats {
    private static final int WORDS_PER_OUTPUT = 5;

    private final List<OutputStats> outputs = new ArrayList<>();
    private final String script;
    private final String id = UUID.randomUUID().toString();

    RunStats(PigContext context, String script) {
        this.script = script;
        pigContext = context;
        jobPlan = new JobGraph();
        aliasOuputMap = new HashMap<>();
        startTime = System.currentTimeMillis();
    }

    /** Takes the alias, location, storer, success and count of rows of each STORE. */
    void addOutputs(List<String> words) throws IOException {
        for (int i = 0; i < words.size(); i += WORDS_PER_OUTPUT) {
            String alias = words.get(i);
            String location = qualified(words.get(i + 1));
            boolean stored = Boolean.parseBoolean(words.get(i + 3));
            Configuration configuration = Host.configuration();
            long bytes = stored ? size(new Path(location), configuration) : -1;
            OutputStats output = new OutputStats(location, bytes, Long.parseLong(words.get(i + 4)), stored);
            POStore store = new POStore(new OperatorKey(id, i));
            store.addOriginalLocation(alias, Collections.emptyList());
            store.setSFile(new FileSpec(location, storer(words.get(i + 2))));
            store.setSignature(id + i);
            output.setPOStore(store);
            output.setConf(configuration);
            outputs.add(output);
            aliasOuputMap.put(alias, output);
        }
    }

    /** Gives a path on HDFS its server, which the iterator's settings lack. */
    private static String qualified(String location) throws IOException {
        Path path = new Path(location);
        return location.startsWith("hdfs:") ? path.getFileSystem(Host.configuration()).makeQualified(path).toString() : location;
    }

    private static FuncSpec storer(String call) {
        FuncSpec spec = new FuncSpec(call);
        Class<?> found = Host.findClass(spec.getClassName());
        return found == null ? spec : new FuncSpec(found.getName(), spec.getCtorArgs());
    }

    /** Returns the bytes of an output's part files, or -1 if Hadoop can't list them. */
    private static long size(Path path, Configuration configuration) {
        try {
            return Arrays.stream(path.getFileSystem(configuration).listStatus(path))
                    .filter(file -> !file.getPath().getName().matches("[._].*"))
                    .mapToLong(file -> file.getLen())
                    .sum();
        } catch (IOException e) {
            return -1;
        }
    }

    /** Takes the message of a failure, or null. */
    void finish(String failure) {
        endTime = System.currentTimeMillis();
        errorMessage = failure;
        if (failure == null) {
            returnCode = ReturnCode.SUCCESS;
        } else {
            returnCode = getNumberSuccessfulJobs() > 0 ? ReturnCode.PARTIAL_FAILURE : ReturnCode.FAILURE;
        }
    }

    /** A cluster's job reports no count, so its rows are read when they are first asked about. */
    private static OutputStats counted(OutputStats output) {
        if (output != null && output.isSuccessful() && output.getNumberRecords() < 0) {
            try {
                long rows = 0;
                for (Iterator<Tuple> tuples = output.iterator(); tuples.hasNext(); tuples.next()) {
                    rows++;
                }
                output.setRecords(rows);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return output;
    }

    @Override
    public OutputStats result(String alias) {
        return counted(aliasOuputMap.get(alias));
    }

    @Override
    public List<OutputStats> getOutputStats() {
        return outputs.stream().map(RunStats::counted).collect(Collectors.toList());
    }

    @Override
    public List<String> getOutputLocations() {
        return outputs.stream().map(OutputStats::getLocation).collect(Collectors.toList());
    }

    @Override
    public List<String> getOutputNames() {
        return outputs.stream().map(OutputStats::getName).collect(Collectors.toList());
    }

    @Override
    public long getBytesWritten() {
        return outputs.stream().filter(OutputStats::isSuccessful).mapToLong(OutputStats::getBytes).sum();
    }

    @Override
    public long getRecordWritten() {
        return getOutputStats().stream().filter(OutputStats::isSuccessful).mapToLong(OutputStats::getNumberRecords).sum();
    }

    /** Each STORE counts as a job. */
    @Override
    public int getNumberJobs() {
        return outputs.size();
    }

    @Override
    public int getNumberSuccessfulJobs() {
        return (int) outputs.stream().filter(OutputStats::isSuccessful).count();
    }

    @Override
    public int getNumberFailedJobs() {
        return getNumberJobs() - getNumberSuccessfulJobs();
    }

    @Override
    public boolean isSuccessful() {
        return returnCode == ReturnCode.SUCCESS;
    }

    @Override
    public List<String> getAllErrorMessages() {
        return errorMessage == null ? Collections.emptyList() : Collections.singletonList(errorMessage);
    }

    @Override
    public String getDisplayString() {
        return getOutputStats().stream().map(OutputStats::getDisplayString).collect(Collectors.joining());
    }

    @Override
    public String getScript() {
        return script;
    }

    @Override
    public String getScriptId() {
        return id;
    }

    @Override
    public boolean isEmbedded() {
        return false;
    }

    @Override
    public Map<String, List<PigStats>> getAllStats() {
        return Collections.singletonMap(id, Collections.singletonList(this));
    }

    @Override
    public List<InputStats> getInputStats() {
        throw notKept("counts of inputs");
    }

    @Override
    @SuppressWarnings("deprecation")
    public JobClient getJobClient() {
        throw notKept("job client");
    }

    @Override
    public long getSMMSpillCount() {
        throw notKept("counts of spills");
    }

    @Override
    public long getProactiveSpillCountObjects() {
        return getSMMSpillCount();
    }

    @Override
    public long getProactiveSpillCountRecords() {
        return getSMMSpillCount();
    }

    private static UnsupportedOperationException notKept(String what) {
        return new UnsupportedOperationException("pigpipe keeps no " + what + "; pig --profile shows what each stage did");
    }
}
