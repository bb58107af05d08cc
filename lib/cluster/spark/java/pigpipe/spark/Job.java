package pigpipe.spark;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.JavaRDD;

/** One job: a mapper for each split, and maybe a shuffle and reducers. Its result names the attempts whose files count. */
final class Job implements Runnable {
    private final Driver driver;
    private final String archive;
    private final String[] binaries;
    private final List<String> splits;
    private final int reducers;
    private final Path running;
    private final Path result;

    Job(Driver driver, String[] request, Path running, Path result) {
        this.driver = driver;
        this.archive = request[0];
        this.binaries = request[1].split("\n");
        this.splits = Arrays.asList(request[2].split("\n"));
        this.reducers = Integer.parseInt(request[3]);
        this.running = running;
        this.result = result;
    }

    @Override
    public void run() {
        String outcome;
        try {
            outcome = "done\n" + execute();
        } catch (Throwable e) { // pigspark waits for a result, whatever has happened
            outcome = "failed\n" + explain(e);
        }
        try {
            Driver.write(result, outcome);
            Files.deleteIfExists(running);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String execute() throws ExecutionException, InterruptedException {
        for (String binary : binaries) {
            driver.ship(binary);
        }
        driver.ship(archive);
        String name = new File(archive).getName();
        driver.spark.setJobGroup(name, "pigpipe");
        Progress progress = new Progress(name);
        driver.spark.sc().addSparkListener(progress);
        try {
            Future<List<String>> attempts = tasks(name).collectAsync();
            try {
                awaitOrCancel(attempts);
            } finally {
                progress.awaitTasks();
            }
            return progress.shuffledBytes() + "\n" + String.join(" ", attempts.get());
        } finally {
            driver.spark.sc().removeSparkListener(progress);
        }
    }

    private JavaRDD<String> tasks(String name) {
        JavaRDD<String> input = driver.spark.parallelize(splits, splits.size());
        if (reducers == 0) {
            return input.map(split -> Task.mapToFiles(name, split));
        }
        Shuffle shuffle = new Shuffle(reducers);
        return input.flatMapToPair(split -> Task.mapToRecords(name, split))
            .repartitionAndSortWithinPartitions(shuffle, shuffle)
            .mapPartitions(records -> Task.reduce(name, records));
    }

    private void awaitOrCancel(Future<?> job) throws ExecutionException, InterruptedException {
        while (Files.exists(running)) {
            try {
                job.get(Driver.POLL_MILLISECONDS, TimeUnit.MILLISECONDS);
                return;
            } catch (TimeoutException e) {
                // Look again.
            }
        }
        job.cancel(true);
    }

    /** Returns a task's own message, or else the first line of Spark's. */
    private static String explain(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Task.Failure) {
                return cause.getMessage();
            }
        }
        failure.printStackTrace();
        Throwable shown = failure instanceof ExecutionException && failure.getCause() != null ? failure.getCause() : failure;
        return "the Spark job failed: " + shown.toString().split("\n", 2)[0];
    }
}
