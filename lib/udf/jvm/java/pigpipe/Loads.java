package pigpipe;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.task.JobContextImpl;
import org.apache.pig.CollectableLoadFunc;
import org.apache.pig.IndexableLoadFunc;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.LoadPushDown;
import org.apache.pig.LoadPushDown.RequiredField;
import org.apache.pig.LoadPushDown.RequiredFieldList;
import org.apache.pig.LoadPushDown.RequiredFieldResponse;
import org.apache.pig.OrderedLoadFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.backend.hadoop.executionengine.util.MapRedUtil;
import org.apache.pig.builtin.Utf8StorageConverter;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.ObjectSerializer;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.impl.util.Utils;

/**
 * The front end of one LOAD, with the calls in Pig's order. "describe" asks for the schema. "plan" then pushes
 * filters and fields down, and finds the splits, which {@link SplitReader} reads.
 */
final class Loads implements Service {
    /** The loads that have been planned, by their signatures. */
    static final Map<String, Loads> PLANNED = new ConcurrentHashMap<>();
    static final JobID JOB = new JobID("local", 1);

    StorageTarget target;
    String location;
    /** The schema that the rows are to have, or null. */
    Schema declared;
    /** The positions that are wanted, or null for all, and whether the loader gives only those. */
    int[] fields;
    boolean projects;
    Configuration configuration;
    final List<PigSplit> splits = new ArrayList<>();

    private LoadFunc loader;
    private Schema own;

    @Override
    public void serve(String action, Decoder arguments, Encoder results) throws IOException, InterruptedException {
        if (action.equals("describe")) {
            describe(arguments, results);
        } else {
            plan(arguments, results);
        }
    }

    @Override
    public void close() {
        if (target != null) {
            PLANNED.remove(target.signature);
        }
    }

    /** Reports whether a caster reads bytes otherwise than pigpipe's own casts do. */
    static boolean isOwnCaster(LoadCaster caster) {
        return caster != null && caster.getClass() != Utf8StorageConverter.class;
    }

    private void describe(Decoder arguments, Encoder results) throws IOException {
        target = new StorageTarget(arguments);
        declared = Schemas.fromValue(arguments.value());
        if (!target.isFound()) {
            return;
        }
        loader = target.newLoader();
        location = loader.relativeToAbsolutePath(target.written, target.dir);
        if (loader instanceof LoadMetadata) {
            ResourceSchema given = ((LoadMetadata) loader).getSchema(location, newJob());
            own = given == null ? null : Schema.getPigSchema(given);
        }
        results.add(Schemas.toValue(own));
        results.add(loader instanceof LoadMetadata);
        results.add(isOwnCaster(loader.getLoadCaster()));
        results.add(StorageTarget.hasOpenedDerby());
        StorageTarget.addSideFiles(loader, results);
    }

    private Job newJob() throws IOException {
        Configuration settings = target.configuration();
        if (declared != null) {
            settings.set(Utils.getScriptSchemaKey(target.signature), ObjectSerializer.serialize(declared));
        }
        return Job.getInstance(settings);
    }

    private void plan(Decoder arguments, Encoder results) throws IOException, InterruptedException {
        declared = Schemas.fromValue(arguments.value());
        List<Object> conditions = ((Tuple) arguments.value()).getAll();
        List<Boolean> applied = new LoadFilters(own, declared, conditions).push(loader, location, this::newJob);
        pushProjection((Tuple) arguments.value());

        Job job = newJob();
        LoadFunc submitted = target.newLoader();
        submitted.setLocation(location, job);
        StorageTarget.addCredentials(submitted, job);
        configuration = job.getConfiguration();
        configuration.set("pig.loader.signature", target.signature);
        UDFContext.getUDFContext().serialize(configuration);
        UDFContext.getUDFContext().addJobConf(configuration);
        InputFormat<?, ?> format = findSplits((int) arguments.whole(), (int) arguments.whole());
        PLANNED.put(target.signature, this);

        long size = 0;
        for (PigSplit split : splits) {
            size += split.getLength();
        }
        boolean sharesState = splits.size() > 1
                && (StateFinder.sharesStateInStorage(loader.getClass()) || StateFinder.sharesStateInStorage(format.getClass()));
        results.add(target.signature);
        results.add(splits.size());
        results.add(size);
        String mostAtOnce = Host.properties().getProperty("mapreduce.local.map.tasks.maximum");
        results.add(mostAtOnce != null ? Integer.parseInt(mostAtOnce.trim()) : sharesState ? 1 : Integer.MAX_VALUE);
        results.add(applied);
    }

    private void pushProjection(Tuple positions) throws IOException {
        if (positions.size() == 0) {
            return;
        }
        fields = new int[positions.size()];
        RequiredFieldList required = new RequiredFieldList();
        for (int i = 0; i < fields.length; i++) {
            fields[i] = (Integer) positions.get(i);
            Schema.FieldSchema field = declared.getField(fields[i]);
            required.add(new RequiredField(field.alias, fields[i], null, field.type));
        }
        if (loader instanceof LoadPushDown) {
            try {
                RequiredFieldResponse response = ((LoadPushDown) loader).pushProjection(required);
                projects = response != null && response.getRequiredFieldResponse();
            } catch (FrontendException refusal) {
                projects = false; // Pig too then reads whole rows
            }
        }
    }

    /** Keeps one of so many runs of the splits, and joins the small ones as Pig does. */
    private InputFormat<?, ?> findSplits(int share, int shares) throws IOException, InterruptedException {
        Job job = Job.getInstance(new JobConf(configuration));
        LoadFunc splitter = target.newLoader();
        splitter.setLocation(location, job);
        InputFormat<?, ?> format = splitter.getInputFormat();
        List<InputSplit> all = new ArrayList<>(format.getSplits(new JobContextImpl(job.getConfiguration(), JOB)));
        if (all.stream().allMatch(FileSplit.class::isInstance)) {
            // A folder is listed in any order. The order must be the same in each run, and in each task of a cluster.
            all.sort(Comparator.comparing(split -> ((FileSplit) split).getPath()));
        } else if (shares > 1) {
            // Nothing says that other tasks would find the same splits, so the first task reads them all.
            all = share == 0 ? all : new ArrayList<>();
            share = 0;
            shares = 1;
        }
        int first = (int) ((long) all.size() * share / shares);
        List<InputSplit> mine = all.subList(first, (int) ((long) all.size() * (share + 1) / shares));
        for (List<InputSplit> group : combine(mine)) {
            splits.add(new PigSplit(group.toArray(new InputSplit[0]), 0, new ArrayList<>(), first + splits.size()));
        }
        return format;
    }

    private List<List<InputSplit>> combine(List<InputSplit> found) throws IOException, InterruptedException {
        boolean needsOwnSplits = loader instanceof IndexableLoadFunc
                || loader instanceof CollectableLoadFunc && loader instanceof OrderedLoadFunc;
        if (found.isEmpty() || needsOwnSplits || configuration.getBoolean("pig.noSplitCombination", false)) {
            List<List<InputSplit>> alone = new ArrayList<>();
            for (InputSplit split : found) {
                alone.add(Arrays.asList(split));
            }
            return alone;
        }
        long most = configuration.getLong("pig.maxCombinedSplitSize", 0);
        if (most == 0) {
            most = FileSystem.get(configuration).getDefaultBlockSize(target.dir);
        }
        return MapRedUtil.getCombinePigSplits(found, most, configuration);
    }
}
