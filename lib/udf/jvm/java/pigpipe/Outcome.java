package pigpipe;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** How a child process ended. */
final class Outcome {
    private static final int MOST_LINES = 20;
    private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Process::destroy)));
    }

    final int status;
    /** The last lines of its standard error. */
    final String message;

    private Outcome(int status, String message) {
        this.status = status;
        this.message = message.isEmpty() ? "pig ended with status " + status : message;
    }

    /** Runs a command on this process's standard streams. */
    static Outcome of(List<String> command) throws IOException {
        System.out.flush();
        Process child = new ProcessBuilder(command).inheritIO().redirectError(ProcessBuilder.Redirect.PIPE).start();
        RUNNING.add(child);
        Deque<String> lines = new ArrayDeque<>();
        try (BufferedReader errors =
                new BufferedReader(new InputStreamReader(child.getErrorStream(), StandardCharsets.UTF_8))) {
            for (String line = errors.readLine(); line != null; line = errors.readLine()) {
                System.err.println(line);
                lines.add(line);
                if (lines.size() > MOST_LINES) {
                    lines.remove();
                }
            }
            return new Outcome(child.waitFor(), String.join("\n", lines));
        } catch (InterruptedException e) {
            child.destroy();
            throw new InterruptedIOException("pig was interrupted");
        } finally {
            RUNNING.remove(child);
        }
    }
}
