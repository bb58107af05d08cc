package pigpipe;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.pig.EvalFunc;

/**
 * Judges from bytecode whether a call can affect a later one. Pig runs a task on one thread, so functions count rows in
 * their fields, and share a static SimpleDateFormat. A wrong yes costs only speed.
 */
final class StateFinder {
    /** Where a function may keep state. Their order is that of function.go. */
    enum State { NONE, INSTANCE, STATIC }

    private static final int MOST_CLASSES = 100;
    private static final Pattern LIBRARY = Pattern.compile(
            "(\\[|javax?/|org/joda/|org/slf4j/|org/apache/(hadoop|log4j|commons)/|org/apache/pig/(?!piggybank|builtin|scripting)).*");
    /** Tez and Spark run the loaders of Pig and Hive side by side too. */
    private static final Pattern STORAGE_LIBRARY = Pattern.compile(LIBRARY + "|org/apache/(pig/builtin|hive|orc)/.*");
    /** Classes through which a function reaches what its bytecode does not show. */
    private static final Pattern OPAQUE = Pattern.compile("java/lang/reflect/(Field|Constructor)|java/io/(PrintStream|File(Writer|OutputStream))"
            + "|org/apache/pig/(scripting/.*|builtin/.*(Invoke|Hive).*)|pigpipe/.*");
    private static final Pattern UNCHANGING = Pattern.compile("[BCDFIJSZ]|L("
            + "java/lang/(String|Boolean|Byte|Character|Short|Integer|Long|Float|Double|Class)|java/math/\\w+"
            + "|java/util/(Locale|regex/Pattern)|java/nio/charset/Charset|java/time/(\\w+|format/DateTimeFormatter)"
            + "|org/joda/time/(DateTime|DateTimeZone|Duration|Period|format/DateTimeFormatter)"
            + "|org/apache/pig/data/(Tuple|Bag)Factory|[\\w/]+/Log(ger)?);");
    /** The methods that run before the first row. */
    private static final List<String> SETUP = Arrays.asList("<init>", "setUDFContextSignature", "setInputSchema", "outputSchema");
    private static final Map<Class<?>, State> FOUND = new ConcurrentHashMap<>();

    private StateFinder() {}

    static State find(EvalFunc<?> function) {
        return FOUND.computeIfAbsent(function.getClass(), type -> {
            try {
                return sharesState(type, LIBRARY) ? State.STATIC : keepsState(type) ? State.INSTANCE : State.NONE;
            } catch (IOException e) {
                return State.STATIC;
            }
        });
    }

    /** Reports whether two instances of a loader or an InputFormat may not run side by side. */
    static boolean sharesStateInStorage(Class<?> type) {
        try {
            return !STORAGE_LIBRARY.matcher(pathOf(type)).matches() && sharesState(type, STORAGE_LIBRARY);
        } catch (IOException e) {
            return true;
        }
    }

    private static boolean sharesState(Class<?> function, Pattern library) throws IOException {
        Deque<String> waiting = new ArrayDeque<>(Arrays.asList(pathOf(function)));
        Set<String> seen = new HashSet<>(waiting);
        while (!waiting.isEmpty()) {
            ClassFile file = read(waiting.remove());
            boolean isEnum = file.classes.contains("java/lang/Enum");
            if (seen.size() > MOST_CLASSES || !isEnum && canChange(file.staticTypes)
                    || !file.staticWriters.stream().allMatch("<clinit>"::equals)) {
                return true;
            }
            for (String name : file.classes) {
                if (OPAQUE.matcher(name).matches()) {
                    return true;
                }
                if (!library.matcher(name).matches() && seen.add(name)) {
                    waiting.add(name);
                }
            }
        }
        return false;
    }

    private static boolean keepsState(Class<?> function) throws IOException {
        for (Class<?> type = function; type != EvalFunc.class; type = type.getSuperclass()) {
            ClassFile file = read(pathOf(type));
            if (canChange(file.instanceTypes) || !SETUP.containsAll(file.instanceWriters)) {
                return true;
            }
        }
        return false;
    }

    private static boolean canChange(List<String> types) {
        return !types.stream().allMatch(type -> UNCHANGING.matcher(type).matches());
    }

    private static String pathOf(Class<?> type) {
        return type.getName().replace('.', '/');
    }

    private static ClassFile read(String path) throws IOException {
        try (InputStream source = Host.classLoader().getResourceAsStream(path + ".class")) {
            if (source == null) {
                throw new IOException(path + " has no class file");
            }
            return new ClassFile(source);
        }
    }
}
