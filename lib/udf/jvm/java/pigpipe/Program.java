package pigpipe;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.util.ObjectSerializer;
import org.apache.pig.scripting.ScriptEngine;
import org.apache.pig.tools.pigstats.PigStats;
import org.apache.pig.tools.pigstats.ScriptState;

/** Runs a program that embeds Pig Latin, on Pig's engine for its language, and holds what its pipelines share. */
public final class Program {
    private static final int STATUS_FAILED = 1;
    private static Program running;

    private final Path folder;
    private final String pig;
    private final String language;
    private final String file;
    private final List<String> options;
    private final Set<String> jars = new LinkedHashSet<>();
    private final Scripts.Registry context;
    private ScriptEngine engine;
    private volatile boolean hasFailedRun;

    /** The folder has the words: pig's path, the language, the file, pig's options, "--" and the arguments. */
    private Program(Path folder) throws IOException {
        this.folder = folder;
        List<String> words = readWords(folder.resolve("program"));
        pig = words.get(0);
        language = words.get(1);
        file = words.get(2);
        int end = words.indexOf("--");
        options = new ArrayList<>(words.subList(3, end));
        String argv = ObjectSerializer.serialize(words.subList(end + 1, words.size()).toArray(new String[0]));
        context = new Scripts.Registry(new Properties());
        // The stages run the program's file too, for its functions, and it may read its arguments then.
        set(PigContext.PIG_CMD_ARGS_REMAINDERS, argv);
    }

    /** Takes a folder for temporary files. As in Pig, a failed run fails the program, unless it says otherwise. */
    public static void main(String[] args) throws IOException {
        Host.adoptThread();
        running = new Program(Paths.get(args[0]));
        int status = running.run();
        System.out.flush();
        System.exit(status);
    }

    private int run() {
        try {
            engine = Scripts.newEngine(language, file);
            engine.run(context, file);
            return hasFailedRun ? STATUS_FAILED : 0;
        } catch (IOException | RuntimeException | LinkageError e) {
            Object exit = Scripts.exitArgument(e);
            if (exit instanceof Integer) {
                return (Integer) exit;
            }
            System.err.println(exit != null ? exit : "pig: " + file + ": " + Scripts.explain(e));
            return STATUS_FAILED;
        }
    }

    public static Program get() throws IOException {
        if (running == null) {
            throw new IOException("only a program's main part can run Pig Latin: put it under if __name__ == '__main__':");
        }
        return running;
    }

    public ScriptEngine engine() {
        return engine;
    }

    /** Runs a Grunt command, and returns its exit status. */
    public int command(String command) throws IOException {
        return new Pipeline("", "", "", Collections.emptyMap()).call(null, command).status;
    }

    public synchronized void set(String key, String value) {
        context.getProperties().setProperty(key, value);
        Collections.addAll(options, "-D", key + "=" + value);
    }

    /** Adds a jar, or those of a glob, for all later pipelines. */
    public synchronized void registerJar(String path) throws IOException {
        if (!new File(path).exists() && !path.matches(".*[*?:].*")) {
            throw new FileNotFoundException("there is no jar " + path);
        }
        keepJar(path);
    }

    /** As in Pig, a jar that one pipeline registers stays for the next. It may have the loader of a result. */
    synchronized void keepJar(String path) throws IOException {
        if (!path.isEmpty() && jars.add(path) && new File(path).isFile()) {
            context.addJar(path);
        }
    }

    /** Returns the statement that registers a file of functions in the program's language. */
    public String registration(String path, String namespace) {
        String as = namespace == null || namespace.isEmpty() ? "" : " AS " + namespace;
        return "REGISTER " + quote(path) + " USING " + language + as + ";\n";
    }

    /** Returns the REGISTERs that some statements need. The program's own file costs a JVM, so it must be named. */
    synchronized String registrations(String statements) {
        StringBuilder text = new StringBuilder();
        for (String jar : jars) {
            text.append("REGISTER ").append(quote(jar)).append(";\n");
        }
        boolean imports = mentions(statements, "(?i:import|run|exec)\\b");
        for (String function : context.functions.keySet()) {
            if (imports || mentions(statements, Pattern.quote(function) + "\\s*[(;]|\\$\\{?\\w+\\}?\\s*\\(")) {
                return text + registration(file, null);
            }
        }
        return text.toString();
    }

    private static boolean mentions(String statements, String pattern) {
        return Pattern.compile("(?<!\\w)(?:" + pattern + ")").matcher(statements).find();
    }

    private static String quote(String text) {
        return "'" + text.replaceAll("[\\\\'$]", "\\\\$0") + "'";
    }

    synchronized List<String> options() {
        return new ArrayList<>(options);
    }

    String pig() {
        return pig;
    }

    PigContext context() {
        return context;
    }

    void noteRun(PigStats stats) {
        PigStats.start(stats);
        // A result's iterator takes its settings from this, which is for one thread.
        ScriptState.start(context.getExecutionEngine().instantiateScriptState()).setPigContext(context);
        if (!stats.isSuccessful()) {
            hasFailedRun = true;
        }
    }

    Path newFile() throws IOException {
        return Files.createTempFile(folder, "", "");
    }

    /** Reads words that each end in a NUL. */
    static List<String> readWords(Path path) throws IOException {
        String[] words = new String(Files.readAllBytes(path), StandardCharsets.UTF_8).split("\0", -1);
        return Arrays.asList(words).subList(0, words.length - 1);
    }

    static void writeWords(Path path, List<String> words) throws IOException {
        Files.write(path, (String.join("\0", words) + "\0").getBytes(StandardCharsets.UTF_8));
    }
}
