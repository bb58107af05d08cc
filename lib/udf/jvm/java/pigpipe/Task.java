package pigpipe;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.counters.GenericCounter;
import org.apache.pig.EvalFunc;
import org.apache.pig.backend.hadoop.executionengine.TaskContext;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigMapReduce;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PhysicalOperator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigLogger;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigProgressable;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/** What a task of Pig's gives the code that it runs: a configuration, progress, counters and warnings. */
final class Task extends TaskContext<Object> implements PigProgressable, PigLogger {
    private static final Task TASK = new Task();

    private final Map<String, Counter> counters = new ConcurrentHashMap<>();
    private final Map<String, Warning> warnings = new TreeMap<>();

    private Task() {}

    /** Returns the job's configuration. Hadoop's files of defaults are slow to parse, and wait for its first use. */
    static Configuration frontEndConfiguration() {
        return configuration(new Configuration(false));
    }

    private static Configuration configuration(Configuration settings) {
        Host.properties().forEach((key, text) -> settings.set((String) key, (String) text));
        Configuration configuration = new Configuration();
        configuration.addResource(settings);
        return configuration;
    }

    /** Makes this thread one of the back end. */
    static void enter() {
        int number = Integer.parseInt(System.getenv().getOrDefault("PIG_TASK", "0"));
        String id = String.format("local0_0001_m_%06d", number);
        Configuration settings = new Configuration(false);
        settings.set("mapreduce.job.id", "job_local0_0001");
        settings.set("mapreduce.task.id", "task_" + id);
        settings.set("mapreduce.task.attempt.id", "attempt_" + id + "_0");
        settings.setInt("mapreduce.task.partition", number);
        settings.setInt("mapreduce.task.index", number);
        settings.setBoolean("mapreduce.task.ismap", true);
        settings.setInt("mapreduce.job.application.attempt.id", 0);
        enter(configuration(settings));
    }

    /** Is enter for a loader or storer, whose task has a configuration of its own. */
    static void enter(Configuration configuration) {
        UDFContext.getUDFContext().addJobConf(configuration);
        PigMapReduce.sJobConfInternal.set(configuration);
        share(configuration);
        PhysicalOperator.setReporter(TASK);
        PhysicalOperator.setPigLogger(TASK);
    }

    @SuppressWarnings("deprecation") // functions older than UDFContext read this field
    private static synchronized void share(Configuration configuration) {
        PigMapReduce.sJobConf = configuration;
        PigStatusReporter.getInstance().setContext(TASK);
    }

    static void attach(EvalFunc<?> function) {
        function.setReporter(TASK);
        function.setPigLogger(TASK);
    }

    /** Returns a line for each kind of warning since the last call. */
    static List<String> takeWarnings() {
        List<String> lines = new ArrayList<>();
        synchronized (TASK.warnings) {
            TASK.warnings.forEach((source, warning) -> lines.add(warning.count == 1
                    ? source + ": " + warning.first
                    : source + " warned " + warning.count + " times, first: " + warning.first));
            TASK.warnings.clear();
        }
        return lines;
    }

    @Override
    @SuppressWarnings("rawtypes")
    public void warn(Object source, String message, Enum kind) {
        synchronized (warnings) {
            warnings.computeIfAbsent(source.getClass().getName() + " (" + kind + ")", key -> new Warning(message)).count++;
        }
    }

    @Override
    public void progress() {}

    @Override
    public void progress(String message) {}

    @Override
    public Object get() {
        return null;
    }

    @Override
    public Counter getCounter(Enum<?> name) {
        return getCounter(name.getDeclaringClass().getName(), name.name());
    }

    @Override
    public Counter getCounter(String group, String name) {
        return counters.computeIfAbsent(group + '\0' + name, key -> new GenericCounter(name, name));
    }

    @Override
    public boolean incrCounter(Enum<?> name, long amount) {
        getCounter(name).increment(amount);
        return true;
    }

    @Override
    public boolean incrCounter(String group, String name, long amount) {
        getCounter(group, name).increment(amount);
        return true;
    }

    private static final class Warning {
        private final String first;
        private long count;

        Warning(String first) {
            this.first = first;
        }
    }
}
