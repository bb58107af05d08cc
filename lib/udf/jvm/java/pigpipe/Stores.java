package pigpipe;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.task.JobContextImpl;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.pig.FuncSpec;
import org.apache.pig.OverwritableStoreFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.StoreFuncInterface;
import org.apache.pig.StoreMetadata;
import org.apache.pig.backend.hadoop.datastorage.ConfigurationUtil;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.POStore;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.relationalOperators.StoreFuncDecorator;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.io.FileSpec;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.plan.OperatorKey;
import org.apache.pig.impl.util.UDFContext;

/**
 * Runs one STORE as a job of one task, with the calls in Pig's order. The actions are "describe", "validate", "open",
 * "put" for each batch, and "commit" or "abort". After "describe", "recover" aborts the job of a JVM that has died.
 */
final class Stores implements Service {
    /** Above that of the hook which closes Hadoop's file systems. */
    private static final int HOOK_PRIORITY = 100;
    /** How long the abort for a killed command waits for a batch that is being written. */
    private static final long BATCH_MILLIS = 1000;

    /** Is held while a batch is written. All other actions hold the monitor. */
    private final Lock writing = new ReentrantLock();
    private volatile boolean isExiting;

    private StorageTarget target;
    private String location;
    private Schema schema;
    private StoreFuncInterface frontEnd;

    private Configuration configuration;
    private TaskAttemptID attempt;
    private JobContext job;
    private OutputCommitter jobCommitter;
    /** Says that the job has begun, and is neither committed nor aborted. */
    private boolean isOpen;

    private TaskAttemptContext task;
    private OutputCommitter taskCommitter;
    private StoreFuncDecorator storer;
    private RecordWriter<?, ?> writer;
    private long rows;

    @Override
    public void serve(String action, Decoder arguments, Encoder results) throws Exception {
        if (action.equals("put")) {
            put(arguments);
        } else {
            control(action, arguments, results);
        }
    }

    private synchronized void control(String action, Decoder arguments, Encoder results) throws IOException, InterruptedException {
        switch (action) {
            case "describe":
                describe(arguments, results);
                break;
            case "validate":
                validate();
                results.add(StorageTarget.hasOpenedDerby());
                break;
            case "open":
                prepareJob(arguments, overwrites(frontEnd));
                open();
                break;
            case "commit":
                commit();
                break;
            case "recover":
                prepareJob(arguments, false);
                abort();
                break;
            default:
                abort();
        }
    }

    private void describe(Decoder arguments, Encoder results) throws IOException {
        target = new StorageTarget(arguments);
        schema = Schemas.fromValue(arguments.value());
        if (!target.isFound()) {
            return;
        }
        frontEnd = target.newStorer();
        location = frontEnd.relToAbsPathForStoreLocation(target.written, target.dir);
        if (schema != null) {
            frontEnd.checkSchema(new ResourceSchema(schema));
        }
        results.add(overwrites(frontEnd));
        StorageTarget.addSideFiles(frontEnd, results);
    }

    private static boolean overwrites(StoreFuncInterface function) {
        return function instanceof OverwritableStoreFunc && ((OverwritableStoreFunc) function).shouldOverwrite();
    }

    private void validate() throws IOException, InterruptedException {
        Job trial = Job.getInstance(target.configuration());
        frontEnd.setStoreLocation(location, trial);
        try {
            frontEnd.getOutputFormat().checkOutputSpecs(trial);
        } catch (FileAlreadyExistsException | org.apache.hadoop.mapred.FileAlreadyExistsException e) {
            if (!overwrites(frontEnd)) {
                throw new Failure("output " + target.written + " already exists");
            }
        }
    }

    private void prepareJob(Decoder arguments, boolean removesOld) throws IOException, InterruptedException {
        JobID id = new JobID("local" + arguments.whole(), 1);
        TaskType type = arguments.flag() ? TaskType.REDUCE : TaskType.MAP;
        attempt = new TaskAttemptID(new TaskID(id, type, (int) arguments.whole()), 0);

        Job submitted = Job.getInstance(target.configuration());
        submitted.setNumReduceTasks(type == TaskType.REDUCE ? 1 : 0);
        StoreFuncInterface function = target.newStorer();
        function.setStoreLocation(location, submitted);
        if (removesOld) {
            POStore store = new POStore(new OperatorKey());
            store.setSFile(new FileSpec(location, new FuncSpec(function.getClass().getName())));
            ((OverwritableStoreFunc) function).cleanupOutput(store, submitted);
        }
        configuration = submitted.getConfiguration();
        StorageTarget.addCredentials(function, submitted);
        UDFContext.getUDFContext().serialize(configuration);
        UDFContext.getUDFContext().addJobConf(configuration);

        Configuration ofJob = new JobConf(configuration);
        ofJob.set(MRJobConfig.ID, id.toString());
        TaskAttemptID first = new TaskAttemptID(new TaskID(id, TaskType.MAP, 0), 0);
        jobCommitter = located(ofJob).getOutputFormat().getOutputCommitter(new TaskAttemptContextImpl(ofJob, first));
        job = new JobContextImpl(ofJob, id);
        isOpen = true;
    }

    /** Returns a new storer that has added its settings to a configuration. */
    private StoreFuncInterface located(Configuration settings) throws IOException {
        StoreFuncInterface function = target.newStorer();
        Job copy = Job.getInstance(settings);
        function.setStoreLocation(location, copy);
        ConfigurationUtil.mergeConf(settings, copy.getConfiguration());
        return function;
    }

    private void open() throws IOException, InterruptedException {
        ShutdownHookManager.get().addShutdownHook(this::abortAtExit, HOOK_PRIORITY);
        if (jobCommitter != null) {
            jobCommitter.setupJob(job);
        }
        Configuration ofTask = new JobConf(configuration);
        TaskContexts.enter(ofTask, attempt);
        StoreFuncInterface function = located(ofTask);
        taskCommitter = function.getOutputFormat().getOutputCommitter(new TaskAttemptContextImpl(ofTask, attempt));
        if (taskCommitter instanceof FileOutputCommitter && ((FileOutputCommitter) taskCommitter).getWorkPath() != null) {
            ofTask.set(MRJobConfig.TASK_OUTPUT_DIR, ((FileOutputCommitter) taskCommitter).getWorkPath().toString());
        }
        task = TaskContexts.create(ofTask, attempt, taskCommitter, null);
        if (taskCommitter != null) {
            taskCommitter.setupTask(task);
        }
        writer = function.getOutputFormat().getRecordWriter(task);
        function.prepareToWrite(writer);
        storer = new StoreFuncDecorator(function, target.signature);
    }

    private void put(Decoder arguments) {
        writing.lock();
        try {
            while (arguments.hasMore()) {
                requireRunning();
                rows++;
                storer.putNext((Tuple) arguments.value());
            }
        } catch (IOException e) { // which the decorator has put round the storer's own
            throw new Failure("at row " + rows + ": " + Failure.explain(e.getCause() == null ? e : e.getCause()));
        } finally {
            writing.unlock();
        }
    }

    private void requireRunning() {
        if (isExiting) {
            throw new Failure("the JVM was told to exit");
        }
    }

    private void commit() throws IOException, InterruptedException {
        requireRunning();
        if (writer != null) {
            writer.close(task);
        }
        if (taskCommitter != null && taskCommitter.needsTaskCommit(task)) {
            taskCommitter.commitTask(task);
        }
        TaskContexts.restoreUdfContext(configuration);
        StoreFuncInterface function = located(job.getConfiguration());
        if (jobCommitter != null) {
            jobCommitter.commitJob(job);
        }
        if (function instanceof StoreMetadata && schema != null) {
            ((StoreMetadata) function).storeSchema(new ResourceSchema(schema), location, Job.getInstance(job.getConfiguration()));
        }
        isOpen = false;
        function.cleanupOnSuccess(location, Job.getInstance(job.getConfiguration()));
    }

    /** Leaves the writer open, since closing one may publish its rows. */
    private synchronized void abort() throws IOException {
        if (!isOpen) {
            return;
        }
        isOpen = false;
        try {
            if (task != null && taskCommitter != null) {
                taskCommitter.abortTask(task);
            }
            if (jobCommitter != null) {
                jobCommitter.abortJob(job, JobStatus.State.FAILED);
            }
        } finally {
            TaskContexts.restoreUdfContext(configuration);
            frontEnd.cleanupOnFailure(location, Job.getInstance(job.getConfiguration()));
        }
    }

    /** Aborts the job of a command that was killed, also if the storer hangs in a row. */
    private void abortAtExit() {
        Worker.ABORTING.readLock().lock();
        isExiting = true;
        try {
            if (writing.tryLock(BATCH_MILLIS, TimeUnit.MILLISECONDS)) {
                writing.unlock();
            }
            Host.adoptThread();
            TaskContexts.restoreUdfContext(configuration);
            abort();
        } catch (IOException | InterruptedException | RuntimeException e) {
            System.err.println("can't remove the unfinished output " + location + ": " + e);
        } finally {
            Worker.ABORTING.readLock().unlock();
        }
    }
}
