package pigpipe.spark;

import java.util.HashSet;
import java.util.Set;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;

/** Follows one job's tasks. Spark ends a job while attempts that it has given up are still running, and these write files. */
final class Progress extends SparkListener {
    private static final long PATIENCE_MILLISECONDS = 15_000;

    private final String group;
    private final Set<Long> running = new HashSet<>();
    private SparkListenerJobStart job;
    private boolean hasEnded;
    private long shuffledBytes;

    Progress(String group) {
        this.group = group;
    }

    @Override
    public synchronized void onJobStart(SparkListenerJobStart start) {
        if (start.properties() != null && group.equals(start.properties().getProperty("spark.jobGroup.id"))) {
            job = start;
        }
    }

    @Override
    public synchronized void onTaskStart(SparkListenerTaskStart start) {
        if (job != null && job.stageIds().contains(start.stageId())) {
            running.add(start.taskInfo().taskId());
        }
    }

    @Override
    public synchronized void onTaskEnd(SparkListenerTaskEnd end) {
        if (running.remove(end.taskInfo().taskId()) && end.taskMetrics() != null) {
            shuffledBytes += end.taskMetrics().shuffleWriteMetrics().bytesWritten();
        }
        notifyAll();
    }

    @Override
    public synchronized void onJobEnd(SparkListenerJobEnd end) {
        hasEnded |= job != null && job.jobId() == end.jobId();
        notifyAll();
    }

    synchronized void awaitTasks() throws InterruptedException {
        long deadline = System.currentTimeMillis() + PATIENCE_MILLISECONDS;
        while (!(hasEnded && running.isEmpty()) && System.currentTimeMillis() < deadline) {
            wait(Driver.POLL_MILLISECONDS);
        }
    }

    synchronized long shuffledBytes() {
        return shuffledBytes;
    }
}
