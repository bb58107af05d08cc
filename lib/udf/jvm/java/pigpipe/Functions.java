package pigpipe;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.Accumulator;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.util.UDFContext;

/**
 * Runs EvalFuncs. A request for rows has the number of a call site, the number of arguments, the positions of those
 * that are a group's bags, and then the arguments of each row.
 */
final class Functions implements Service {
    private final Map<Long, CallSite> sites = new HashMap<>();

    @Override
    public void serve(String action, Decoder arguments, Encoder results) throws IOException {
        switch (action) {
            case "describe":
                describe(Signature.read(arguments), results);
                UDFContext.getUDFContext().reset();
                break;
            case "open":
                long number = arguments.whole();
                Signature signature = Signature.read(arguments);
                Task.enter();
                sites.put(number, new CallSite(signature));
                break;
            case "value":
                sites.get(arguments.whole()).addValue(results);
                break;
            case "finish":
                sites.remove(arguments.whole()).finish();
                Task.takeWarnings().forEach(results::add);
                break;
            default:
                serveRows(action, sites.get(arguments.whole()), arguments, results);
        }
    }

    private static void describe(Signature signature, Encoder results) throws IOException {
        EvalFunc<?> function = signature.function();
        results.add(Schemas.toValue(signature.parameters()));
        results.add(Schemas.toValue(signature.result()));
        results.add(function instanceof Algebraic);
        results.add(function instanceof Accumulator);
        results.add(StateFinder.find(function).ordinal());
        results.add(function.getShipFiles());
        results.add(function.getCacheFiles());
    }

    private static void serveRows(String action, CallSite site, Decoder arguments, Encoder results) throws IOException {
        int width = (int) arguments.whole();
        List<Integer> bags = new ArrayList<>();
        for (Object position : ((Tuple) arguments.value()).getAll()) {
            bags.add((Integer) position);
        }
        if (action.equals("exec")) {
            exec(site, width, arguments, results);
        }
        while (arguments.hasMore()) {
            Tuple row = arguments.tuple(width);
            switch (action) {
                case "accumulate":
                    site.accumulate(row, bags);
                    site.addValue(results);
                    break;
                case "feed":
                    results.add(site.accumulate(row, bags));
                    break;
                case "combine":
                    results.add(site.combine(row, bags.get(0), (DataBag) arguments.value()));
                    break;
                case "conclude":
                    results.add(site.conclude(row, (DataBag) arguments.value()));
                    break;
                default:
                    throw new Failure("there is no action " + action);
            }
        }
    }

    private static void exec(CallSite site, int width, Decoder arguments, Encoder results) throws IOException {
        while (arguments.hasMore()) {
            if (width == 0) {
                arguments.value(); // a row of no arguments is a null
            }
            results.add(site.exec(arguments.tuple(width)));
        }
    }
}
