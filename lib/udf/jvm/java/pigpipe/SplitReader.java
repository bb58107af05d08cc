package pigpipe;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.backend.hadoop.datastorage.ConfigurationUtil;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.util.CastUtils;

/**
 * Reads one split of a LOAD that {@link Loads} has planned, as a mapper would. "open" and each "next" give
 * some rows, and none at the end. A row has only the wanted fields.
 */
final class SplitReader implements Service {
    private static final int MOST_ROWS = 4096;
    private static final int MOST_BYTES = 256 << 10;
    /** The first batch is short, for a LIMIT over a slow loader. Each further one may be twice as long. */
    private static final int FIRST_ROWS = 128;

    private Loads load;
    private LoadFunc loader;
    private InputFormat<?, ?> format;
    private TaskAttemptContext context;
    /** The split may be several small ones. The reader is that of the one before nextPart, and has given so many rows. */
    private PigSplit split;
    private int nextPart;
    private RecordReader<?, ?> reader;
    private long rows;
    private int batchRows = FIRST_ROWS;
    private Failure failure;

    /** The loader's own caster, and the type that it is to give each field of a row. Both are null for the usual one. */
    private LoadCaster caster;
    private ResourceFieldSchema[] types;
    private final List<Object> picked = new ArrayList<>();

    @Override
    public void serve(String action, Decoder arguments, Encoder results) {
        int empty = results.size();
        try {
            if (action.equals("open")) {
                open(Loads.PLANNED.get(arguments.string()), (int) arguments.whole());
            }
            if (failure == null) {
                read(results);
            }
        } catch (Exception | LinkageError e) {
            failure = new Failure(place() + Failure.explain(e));
        }
        // The rows before a failure go first, since they may be all that a LIMIT needs.
        if (failure != null && results.size() == empty) {
            throw failure;
        }
    }

    @Override
    public void close() {
        try {
            closePart();
        } catch (IOException | RuntimeException e) {
            reader = null; // a reader is left open only if its rows are no longer wanted
        }
    }

    private String place() {
        if (nextPart == 0) {
            return "";
        }
        InputSplit part = split.getWrappedSplit(nextPart - 1);
        String name = "split " + split.getSplitIndex();
        if (part instanceof FileSplit) {
            FileSplit file = (FileSplit) part;
            name = file.getPath().toString().replaceFirst("^file:", "") + (file.getStart() > 0 ? " from byte " + file.getStart() : "");
        }
        return "at row " + (rows + 1) + " of " + name + ": ";
    }

    private void open(Loads planned, int number) throws IOException {
        if (planned == null) {
            throw new Failure("the JVM ended while it was reading");
        }
        load = planned;
        split = load.splits.get(number);
        TaskAttemptID attempt = new TaskAttemptID(new TaskID(Loads.JOB, TaskType.MAP, split.getSplitIndex()), 0);
        Configuration configuration = new JobConf(load.configuration);
        TaskContexts.enter(configuration, attempt);
        configuration.setInt("pig.mapsplits.count", load.splits.size());
        configuration.setInt("pig.split.index", split.getSplitIndex());
        split.setConf(configuration);
        context = TaskContexts.create(configuration, attempt, null, split);

        loader = load.target.newLoader();
        Job job = Job.getInstance(configuration);
        loader.setLocation(load.location, job);
        ConfigurationUtil.mergeConf(configuration, job.getConfiguration());
        format = loader.getInputFormat();
        LoadCaster given = load.declared == null ? null : loader.getLoadCaster();
        if (Loads.isOwnCaster(given)) {
            caster = given;
            types = new ResourceFieldSchema[load.fields == null ? load.declared.size() : load.fields.length];
            for (int i = 0; i < types.length; i++) {
                types[i] = new ResourceFieldSchema(load.declared.getField(load.fields == null ? i : load.fields[i]));
            }
        }
    }

    private void read(Encoder results) throws IOException, InterruptedException {
        int most = batchRows;
        batchRows = Math.min(2 * most, MOST_ROWS);
        for (int count = 0; count < most && results.size() < MOST_BYTES; ) {
            Tuple row = reader == null ? null : loader.getNext();
            if (row != null) {
                results.add(caster == null && (load.fields == null || load.projects) ? row : pick(row));
                rows++;
                count++;
            } else if (!openNextPart()) {
                return;
            }
        }
    }

    private List<Object> pick(Tuple row) throws IOException {
        int width = load.fields == null ? types.length : load.fields.length;
        picked.clear();
        for (int i = 0; i < width; i++) {
            int position = load.fields == null || load.projects ? i : load.fields[i];
            Object field = position < row.size() ? row.get(position) : null;
            if (caster != null && field instanceof DataByteArray && types[i].getType() != DataType.BYTEARRAY) {
                field = CastUtils.convertToType(caster, ((DataByteArray) field).get(), types[i], types[i].getType());
            }
            picked.add(field);
        }
        return picked;
    }

    private boolean openNextPart() throws IOException, InterruptedException {
        closePart();
        if (nextPart == split.getNumPaths()) {
            return false;
        }
        split.setCurrentIdx(nextPart++);
        rows = 0;
        reader = format.createRecordReader(split.getWrappedSplit(), context);
        reader.initialize(split.getWrappedSplit(), context);
        loader.prepareToRead(reader, split);
        return true;
    }

    private void closePart() throws IOException {
        RecordReader<?, ?> open = reader;
        reader = null;
        if (open != null) {
            open.close();
        }
    }
}
