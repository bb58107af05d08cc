package pigpipe;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.tools.pigstats.PigStats;

/** A program's Pig Latin with its parameters. Each use of it is a call of pig --pipeline. */
public final class Pipeline {
    private static final Pattern PARAMETER_NAME = Pattern.compile("[A-Za-z_]\\w*");
    private static final Pattern UNESCAPED_DOLLAR = Pattern.compile("(?<!\\\\)\\$");

    private final String definitions;
    private final String name;
    private final String text;
    private final List<String> parameters = new ArrayList<>();

    public Pipeline(String definitions, String name, String text, Map<String, Object> values) {
        this.definitions = definitions;
        this.name = name;
        this.text = text;
        for (Map.Entry<String, Object> entry : values.entrySet()) {
            String value = String.valueOf(entry.getValue());
            // These may be all of a program's variables, of which some hold binary data.
            if (entry.getValue() != null && PARAMETER_NAME.matcher(entry.getKey()).matches() && value.indexOf(0) < 0) {
                parameters.add("-p");
                parameters.add(entry.getKey() + "=" + UNESCAPED_DOLLAR.matcher(value).replaceAll("\\\\\\$"));
            }
        }
    }

    /** Runs the statements. If they are refused, that is an exception or else a failed run. */
    public PigStats run(boolean throwsIfRefused) throws IOException {
        Program program = Program.get();
        Path report = program.newFile();
        RunStats stats = new RunStats(program.context(), text);
        Outcome outcome = call(report, "");
        List<String> words = Program.readWords(report);
        Files.delete(report);
        if (words.isEmpty() && throwsIfRefused) {
            throw new FrontendException(outcome.message);
        }
        if (!words.isEmpty()) {
            for (String jar : words.get(0).split(":")) {
                program.keepJar(jar);
            }
            stats.addOutputs(words.subList(1, words.size()));
        }
        stats.finish(outcome.status == 0 ? null : outcome.message);
        program.noteRun(stats);
        return stats;
    }

    /** Checks the statements, and runs a Grunt command such as describe after them. */
    public void ask(String command) throws IOException {
        Outcome outcome = call(null, command);
        if (outcome.status != 0) {
            throw new FrontendException(outcome.message);
        }
    }

    Outcome call(Path report, String command) throws IOException {
        Program program = Program.get();
        List<String> words = new ArrayList<>(parameters); // first, since the command line's win
        words.addAll(program.options());
        Collections.addAll(words, "--pipeline", report == null ? "/dev/null" : report.toString(), "--");
        Collections.addAll(words, program.registrations(definitions + text) + definitions, name, text, command);
        Path arguments = program.newFile();
        try {
            Program.writeWords(arguments, words);
            return Outcome.of(Arrays.asList(program.pig(), "--arguments-from", arguments.toString()));
        } finally {
            Files.delete(arguments);
        }
    }
}
