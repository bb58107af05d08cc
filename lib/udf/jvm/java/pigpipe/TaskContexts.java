package pigpipe;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.task.MapContextImpl;
import org.apache.pig.impl.util.UDFContext;

/** Gives a loader or storer what it would find in a task of Hadoop's. */
final class TaskContexts {
    private TaskContexts() {}

    /** Makes this thread that of a task, and adds the settings that name it to its configuration. */
    static void enter(Configuration configuration, TaskAttemptID attempt) throws IOException {
        configuration.set(MRJobConfig.ID, attempt.getJobID().toString());
        configuration.set(MRJobConfig.TASK_ID, attempt.getTaskID().toString());
        configuration.set(MRJobConfig.TASK_ATTEMPT_ID, attempt.toString());
        configuration.setInt(MRJobConfig.TASK_PARTITION, attempt.getTaskID().getId());
        configuration.setBoolean(MRJobConfig.TASK_ISMAP, attempt.getTaskType() == TaskType.MAP);
        Task.enter(configuration);
        restoreUdfContext(configuration);
    }

    /** Gives this thread its own copy of the UDFContext that the front end has put in a configuration. */
    static void restoreUdfContext(Configuration configuration) throws IOException {
        UDFContext context = UDFContext.getUDFContext();
        context.addJobConf(configuration);
        context.deserialize();
    }

    /** Returns the context of a task. A reader has no committer, and a writer no split. */
    static TaskAttemptContext create(
            Configuration configuration, TaskAttemptID attempt, OutputCommitter committer, InputSplit split) {
        return new WrappedMapper<>().getMapContext(
                new MapContextImpl<>(configuration, attempt, null, null, committer, new Reporter(), split));
    }

    /** Keeps counters that nothing reads. */
    private static final class Reporter extends StatusReporter {
        private final Counters counters = new Counters();

        @Override
        public Counter getCounter(Enum<?> name) {
            return counters.findCounter(name);
        }

        @Override
        public Counter getCounter(String group, String name) {
            return counters.findCounter(group, name);
        }

        @Override
        public void progress() {}

        @Override
        public float getProgress() {
            return 0;
        }

        @Override
        public void setStatus(String status) {}
    }
}
