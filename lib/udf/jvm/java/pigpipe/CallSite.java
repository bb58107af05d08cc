package pigpipe;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.pig.Accumulator;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.TerminatingAccumulator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.util.MonitoredUDFExecutor;
import org.apache.pig.builtin.MonitoredUDF;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DefaultDataBag;
import org.apache.pig.data.SingleTupleBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** The back end's instances for one call in a script, on one thread. */
final class CallSite {
    private final Signature signature;
    private final EvalFunc<?> function;
    private final MonitoredUDFExecutor monitor;
    private final int batchSize =
            Math.max(1, Integer.parseInt(Host.properties().getProperty("pig.accumulative.batchsize", "20000")));
    /** The initial, intermediate and final stage of an algebraic function, once they are needed. */
    private final List<EvalFunc<?>> stages = new ArrayList<>();

    CallSite(Signature signature) throws IOException {
        this.signature = signature;
        function = signature.instantiate(null);
        monitor = function.getClass().isAnnotationPresent(MonitoredUDF.class) ? new MonitoredUDFExecutor(function) : null;
    }

    Object exec(Tuple arguments) throws IOException {
        return monitor == null ? function.exec(arguments) : monitor.monitorExec(arguments);
    }

    /** Feeds an accumulator the bags at the given positions, in batches. Returns whether it wants more. */
    boolean accumulate(Tuple arguments, List<Integer> bags) throws IOException {
        List<Iterator<Tuple>> sources = new ArrayList<>();
        for (int position : bags) {
            DataBag bag = (DataBag) arguments.get(position);
            sources.add(bag == null ? Collections.emptyIterator() : bag.iterator());
        }
        for (boolean more = true; more; ) {
            if (function instanceof TerminatingAccumulator && ((TerminatingAccumulator<?>) function).isFinished()) {
                return false;
            }
            Tuple batch = Decoder.TUPLES.newTuple(arguments.getAll());
            more = false;
            for (int i = 0; i < bags.size(); i++) {
                List<Tuple> items = new ArrayList<>();
                while (items.size() < batchSize && sources.get(i).hasNext()) {
                    items.add(sources.get(i).next());
                }
                more |= sources.get(i).hasNext();
                batch.set(bags.get(i), new DefaultDataBag(items));
            }
            ((Accumulator<?>) function).accumulate(batch);
        }
        return true;
    }

    /** Writes an accumulator's value, before its cleanup can clear that. */
    void addValue(Encoder results) {
        results.add(((Accumulator<?>) function).getValue());
        ((Accumulator<?>) function).cleanup();
    }

    /** Returns one partial result for earlier ones and the rows of the bag at the given position. */
    Object combine(Tuple arguments, int position, DataBag partials) throws IOException {
        EvalFunc<?> initial = stage(0);
        List<Tuple> all = new ArrayList<>();
        partials.forEach(all::add);
        for (Tuple row : (DataBag) arguments.get(position)) {
            Tuple one = Decoder.TUPLES.newTuple(arguments.getAll());
            one.set(position, new SingleTupleBag(row));
            all.add((Tuple) initial.exec(one));
        }
        return stage(1).exec(Decoder.TUPLES.newTuple(new DefaultDataBag(all)));
    }

    /** Returns the result of a group from its partial results. A group without any has an empty bag in arguments. */
    Object conclude(Tuple arguments, DataBag partials) throws IOException {
        return partials.size() == 0 ? exec(arguments) : stage(2).exec(Decoder.TUPLES.newTuple(partials));
    }

    private EvalFunc<?> stage(int number) throws IOException {
        if (stages.isEmpty()) {
            Algebraic algebraic = (Algebraic) function;
            for (String stage : new String[] {algebraic.getInitial(), algebraic.getIntermed(), algebraic.getFinal()}) {
                stages.add(signature.instantiate(stage));
            }
        }
        return stages.get(number);
    }

    void finish() throws IOException {
        if (function.needEndOfAllInputProcessing()) {
            function.setEndOfAllInput(true);
            Schema parameters = signature.parameters();
            Object last = function.exec(Decoder.TUPLES.newTuple(parameters == null ? 0 : parameters.size()));
            if (last instanceof DataBag && ((DataBag) last).size() > 0) {
                throw new Failure("it gives rows after the end of its input, which is not supported");
            }
        }
        function.finish();
        stages.forEach(EvalFunc::finish);
        if (monitor != null) {
            monitor.terminate();
        }
    }
}
