package pigpipe.spark;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/** One attempt at a mapper or reducer, which is a run of pigspark task. Only the shuffle's blocks pass through here. */
final class Task {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int STOP_SECONDS = 10;

    /** A task's own message. */
    static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;

        Failure(String message) {
            super(message);
        }
    }

    private final TaskContext context = TaskContext.get();
    private final String kind;
    private final File folder;
    private final Process process;

    private Task(String kind, String archive) throws IOException {
        this.kind = kind;
        Resources resources = new Resources();
        folder = Files.createTempDirectory(resources.localFolder(context.taskAttemptId()).toPath(), "pigpipe-").toFile();
        ProcessBuilder command = new ProcessBuilder(shipped("pigspark"), "task", kind, "" + context.partitionId(), attempt(),
            shipped(archive), "" + resources.megabytes(), "" + resources.threads());
        command.environment().put("TMPDIR", folder.getPath());
        process = command.directory(folder).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        context.addTaskCompletionListener((TaskCompletionListener) done -> end());
        Driver.startDaemon(this::stopIfKilled);
    }

    private static String shipped(String name) {
        return new File(SparkFiles.get(name)).getAbsolutePath();
    }

    private String attempt() {
        return Long.toString(context.taskAttemptId());
    }

    /** Runs a mapper of a job with no shuffle, and returns the name of its attempt. */
    static String mapToFiles(String archive, String split) throws IOException {
        Task task = startMapper(archive, split);
        task.await();
        return task.attempt();
    }

    /** Starts a mapper, whose records end only if it succeeds. */
    static Iterator<Tuple2<byte[], byte[]>> mapToRecords(String archive, String split) throws IOException {
        return startMapper(archive, split).new Records();
    }

    private static Task startMapper(String archive, String split) throws IOException {
        Task task = new Task("map", archive);
        try (OutputStream out = task.process.getOutputStream()) {
            out.write(split.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            task.await(); // it knows why it has stopped reading
            throw e;
        }
        return task;
    }

    /** Runs a reducer, and returns the name of its attempt. */
    static Iterator<String> reduce(String archive, Iterator<Tuple2<byte[], byte[]>> records) throws IOException {
        Task task = new Task("reduce", archive);
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(task.process.getOutputStream(), BUFFER_BYTES));
        // If Spark fails to give a record, the input stays open: the reducer must not take it for whole.
        while (records.hasNext()) {
            Tuple2<byte[], byte[]> record = records.next();
            task.send(out, record._1());
            task.send(out, record._2());
        }
        try {
            out.close();
        } finally {
            task.await();
        }
        return Collections.singleton(task.attempt()).iterator();
    }

    private void send(DataOutputStream out, byte[] bytes) throws IOException {
        try {
            out.writeInt(bytes.length);
            out.write(bytes);
        } catch (IOException e) {
            await(); // it knows why it has stopped reading
            throw e;
        }
    }

    private final class Records implements Iterator<Tuple2<byte[], byte[]>> {
        private final DataInputStream in = new DataInputStream(new BufferedInputStream(process.getInputStream(), BUFFER_BYTES));
        private boolean hasEnded;

        @Override
        public boolean hasNext() {
            try {
                if (!hasEnded) {
                    in.mark(1);
                    hasEnded = in.read() < 0;
                    in.reset();
                }
            } catch (IOException e) {
                throw cutShort(e);
            }
            if (hasEnded) {
                await();
            }
            return !hasEnded;
        }

        @Override
        public Tuple2<byte[], byte[]> next() {
            try {
                return new Tuple2<>(read(), read());
            } catch (IOException e) {
                throw cutShort(e);
            }
        }

        private byte[] read() throws IOException {
            byte[] bytes = new byte[in.readInt()];
            in.readFully(bytes);
            return bytes;
        }

        private RuntimeException cutShort(IOException e) {
            if (e instanceof EOFException || context.isInterrupted()) {
                await();
            }
            return failure("its records are cut short: " + e);
        }
    }

    /** Waits for the process, and fails the attempt unless it has succeeded. */
    private void await() {
        try {
            int status = process.waitFor();
            if (context.isInterrupted()) {
                throw new InterruptedException();
            }
            File message = new File(folder, "failure");
            if (status != 0) {
                throw failure(message.exists() ? new String(Files.readAllBytes(message.toPath()), StandardCharsets.UTF_8) : "status " + status);
            }
        } catch (InterruptedException e) {
            throw new TaskKilledException("stopped");
        } catch (IOException e) {
            throw failure(e.toString());
        }
    }

    private Failure failure(String message) {
        return new Failure(kind + " task " + context.partitionId() + " failed on executor " + SparkEnv.get().executorId() + ":\n" + message);
    }

    /** Spark only sets a flag when it kills a task, and the task's thread may be waiting for the process. */
    private void stopIfKilled() {
        try {
            while (!process.waitFor(Driver.POLL_MILLISECONDS, TimeUnit.MILLISECONDS)) {
                if (context.isInterrupted()) {
                    stop();
                }
            }
        } catch (InterruptedException e) {
            process.destroyForcibly();
        }
    }

    private void stop() throws InterruptedException {
        process.destroy();
        if (!process.waitFor(STOP_SECONDS, TimeUnit.SECONDS)) {
            process.destroyForcibly();
        }
    }

    private void end() {
        try {
            stop();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        remove(folder);
    }

    /** Follows no link. What can't be removed goes when Spark removes the executor's folders. */
    private static void remove(File file) {
        File[] children = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
        for (int i = 0; children != null && i < children.length; i++) {
            remove(children[i]);
        }
        file.delete();
    }
}
