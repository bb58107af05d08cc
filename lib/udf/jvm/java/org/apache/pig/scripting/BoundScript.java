package org.apache.pig.scripting;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.pig.tools.pigstats.PigStats;
import pigpipe.Pipeline;
import pigpipe.Program;

/** Stands in for Apache Pig's class of this name: Pig Latin with one or more sets of parameters. */
public class BoundScript {
    private final List<Pipeline> pipelines;

    BoundScript(List<Pipeline> pipelines) {
        this.pipelines = pipelines;
    }

    /** Throws if the statements are refused. A failure while they run shows in the result. */
    public PigStats runSingle() throws IOException {
        if (pipelines.size() > 1) {
            throw new IOException("several sets of parameters are bound: use run()");
        }
        return pipelines.isEmpty() ? null : pipelines.get(0).run(true);
    }

    public PigStats runSingle(Properties properties) throws IOException {
        set(properties);
        return runSingle();
    }

    public PigStats runSingle(String propertyFile) throws IOException {
        return runSingle(read(propertyFile));
    }

    /** Runs the pipelines in turn, since each takes all the processors and the whole memory budget. */
    public List<PigStats> run() throws IOException {
        List<PigStats> results = new ArrayList<>();
        for (Pipeline pipeline : pipelines) {
            results.add(pipeline.run(pipelines.size() == 1));
        }
        return results;
    }

    public List<PigStats> run(Properties properties) throws IOException {
        set(properties);
        return run();
    }

    public List<PigStats> run(String propertyFile) throws IOException {
        return run(read(propertyFile));
    }

    public void describe(String alias) throws IOException {
        ask("describe " + alias);
    }

    public void explain() throws IOException {
        ask("explain");
    }

    public void illustrate() throws IOException {
        ask("illustrate");
    }

    private void ask(String command) throws IOException {
        if (!pipelines.isEmpty()) {
            pipelines.get(0).ask(command);
        }
    }

    private static void set(Properties properties) throws IOException {
        if (properties != null) {
            Program program = Program.get();
            properties.forEach((key, value) -> program.set(key.toString(), value.toString()));
        }
    }

    private static Properties read(String path) throws IOException {
        Properties properties = new Properties();
        try (InputStream file = new FileInputStream(path)) {
            properties.load(file);
        }
        return properties;
    }
}
