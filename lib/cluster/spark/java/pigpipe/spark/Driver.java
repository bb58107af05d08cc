package pigpipe.spark;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** The application of pig -x spark. It runs each job that pigspark puts into a folder, until its standard input ends. */
public final class Driver {
    static final int POLL_MILLISECONDS = 20;

    final JavaSparkContext spark;
    private final Set<String> shipped = new HashSet<>();

    private Driver(JavaSparkContext spark) {
        this.spark = spark;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Path folder = Paths.get(args[0]);
        SparkConf conf = new SparkConf();
        for (String setting : readFields(folder.resolve("settings"))) {
            String[] pair = setting.split("=", 2);
            if (pair.length == 2) {
                conf.set(pair[0], pair[1]);
            }
        }
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            String page = spark.sc().uiWebUrl().isDefined() ? ", and is at " + spark.sc().uiWebUrl().get() : "";
            write(folder.resolve("about"), "the Spark application " + spark.sc().applicationId() + " runs on " + spark.master() + page);
            new Driver(spark).serve(folder);
        }
    }

    private void serve(Path folder) throws IOException, InterruptedException {
        Thread lifeline = startDaemon(Driver::awaitEndOfInput);
        while (lifeline.isAlive() && !spark.sc().isStopped()) {
            try (DirectoryStream<Path> waiting = Files.newDirectoryStream(folder, "*.waiting")) {
                for (Path request : waiting) {
                    take(request);
                }
            }
            lifeline.join(POLL_MILLISECONDS);
        }
    }

    private void take(Path request) throws IOException {
        String name = request.toString().replaceFirst("\\.waiting$", "");
        try {
            String[] fields = readFields(request);
            Path running = Files.move(request, Paths.get(name + ".running"), StandardCopyOption.ATOMIC_MOVE);
            startDaemon(new Job(this, fields, running, Paths.get(name + ".result")));
        } catch (NoSuchFileException e) {
            // It has been withdrawn.
        }
    }

    /** Has Spark copy a file to every executor, once. */
    synchronized void ship(String path) {
        if (!shipped.contains(path)) {
            spark.addFile(new File(path).toURI().toString());
            shipped.add(path);
        }
    }

    private static void awaitEndOfInput() {
        try {
            System.in.read(); // nothing is ever written
        } catch (IOException e) {
            // That is an end too.
        }
    }

    static Thread startDaemon(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static String[] readFields(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8).split("\0");
    }

    /** Writes a file that appears all at once. */
    static void write(Path file, String text) throws IOException {
        Path draft = Files.write(Paths.get(file + ".draft"), text.getBytes(StandardCharsets.UTF_8));
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
