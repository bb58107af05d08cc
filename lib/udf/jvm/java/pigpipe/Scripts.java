package pigpipe;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import org.apache.pig.ExecType;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.PigContext;
import org.apache.pig.scripting.ScriptEngine;

/** Loads files of functions with Pig's engines for Jython, JavaScript, Groovy and JRuby. */
final class Scripts implements Service {
    /** Pig's JavaScript functions all call the first engine of the JVM, so there is only one for each language. */
    private static final Map<String, ScriptEngine> ENGINES = new HashMap<>();
    /** The functions of each file that has been read, by its language and path. */
    private static final Map<String, Map<String, FuncSpec>> FILES = new HashMap<>();

    /**
     * Takes a language and a path. The action "register" reads the file afresh, and "list" only if it has not been read.
     * A result is a function's name, its class and the arguments of that.
     */
    @Override
    public void serve(String action, Decoder arguments, Encoder results) {
        load(arguments.string(), arguments.string(), action.equals("register")).forEach((name, spec) -> {
            Tuple function = TupleFactory.getInstance().newTuple();
            function.append(name);
            function.append(spec.getClassName());
            for (String argument : spec.getCtorArgs()) {
                function.append(argument);
            }
            results.add(function);
        });
    }

    static synchronized Map<String, FuncSpec> load(String language, String path, boolean afresh) {
        String key = language + " " + path;
        if (afresh || !FILES.containsKey(key)) {
            Properties properties = new Properties();
            properties.putAll(Host.properties());
            Registry registry = new Registry(properties);
            try {
                if (!ENGINES.containsKey(language)) {
                    ENGINES.put(language, newEngine(language, path));
                }
                ENGINES.get(language).registerFunctions(path, null, registry);
            } catch (IOException | RuntimeException | LinkageError e) {
                throw new Failure(explain(e));
            }
            FILES.put(key, registry.functions);
        }
        return FILES.get(key);
    }

    /** Returns an engine that is about to read this file. */
    static ScriptEngine newEngine(String language, String path) throws IOException {
        switch (language) {
            case "jython":
                need("org.python.core.Py", "jython-standalone");
                // A file may import those beside it, and leaves no compiled classes there.
                System.getProperties().putIfAbsent("python.path", new File(path).getAbsoluteFile().getParent());
                setJythonOption("dont_write_bytecode");
                break;
            case "javascript":
                need("org.mozilla.javascript.Context", "Rhino");
                break;
            case "groovy":
                need("groovy.lang.Script", "groovy-all");
                break;
            case "jruby":
                need("org.jruby.Ruby", "jruby-complete");
                break;
            default:
                throw new Failure("there is no engine for " + language + ": use jython, javascript, groovy or jruby");
        }
        return ScriptEngine.getInstance(language);
    }

    private static void setJythonOption(String name) throws IOException {
        try {
            Class.forName("org.python.core.Options").getField(name).set(null, true);
        } catch (NoSuchFieldException e) {
            return; // it came with Jython 2.7
        } catch (ReflectiveOperationException e) {
            throw new IOException(e);
        }
    }

    /** Pig's engines see only the JVM's own class path, and not the registered jars. */
    private static void need(String className, String jar) {
        if (Scripts.class.getClassLoader().getResource(className.replace('.', '/') + ".class") == null) {
            String fetch = jar.startsWith("jruby") ? "" : ", or run pig --setup-java";
            throw new Failure("the jar of " + jar + " is missing: add it to PIG_CLASSPATH" + fetch);
        }
    }

    /** Returns a script's own error, such as a Python traceback, without the Java round it. */
    static String explain(Throwable thrown) {
        Throwable own = scriptError(thrown);
        if (own == null) {
            return Failure.explain(thrown);
        }
        if (!isPython(own)) {
            return own.getMessage().trim();
        }
        // Jython has the traceback only here, mixed with the stack of a Java cause.
        StringWriter text = new StringWriter();
        own.printStackTrace(new PrintWriter(text));
        return text.toString().replaceAll("\n\t(at|\\.\\.\\.) .*", "").replaceAll("\n\n+", "\n").trim();
    }

    /** Returns the cause that Jython, Rhino or Groovy's compiler has thrown, or null. */
    static Throwable scriptError(Throwable thrown) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = thrown; cause != null && seen.add(cause); cause = cause.getCause()) {
            if (cause.getClass().getName().matches("org\\.(python\\.core|mozilla\\.javascript|codehaus\\.groovy\\.control)\\..*")) {
                return cause;
            }
        }
        return null;
    }

    private static boolean isPython(Throwable error) {
        return error != null && error.getClass().getName().startsWith("org.python.");
    }

    /** Returns the status or the message of Python's sys.exit, or null for any other error. */
    static Object exitArgument(Throwable thrown) {
        Throwable own = scriptError(thrown);
        if (!isPython(own)) {
            return null;
        }
        try { // by reflection, since Jython is not always there to compile against
            own.getClass().getMethod("normalize").invoke(own);
            Object value = own.getClass().getField("value").get(own);
            Object type = own.getClass().getField("type").get(own);
            if (type != Class.forName("org.python.core.Py").getField("SystemExit").get(null)) {
                return null;
            }
            String code = attribute(value, "code").toString();
            if (code.equals("None")) {
                return 0;
            }
            return code.matches("-?\\d{1,9}") ? (Object) Integer.valueOf(code) : code;
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    private static Object attribute(Object value, String name) throws ReflectiveOperationException {
        return value.getClass().getMethod("__findattr__", String.class).invoke(value, name);
    }

    /** Notes the functions that an engine defines. */
    static final class Registry extends PigContext {
        private static final long serialVersionUID = 1;
        final TreeMap<String, FuncSpec> functions = new TreeMap<>();

        Registry(Properties properties) {
            super(ExecType.LOCAL, properties);
        }

        @Override
        public void registerFunction(String name, FuncSpec spec) {
            functions.put(name, spec);
        }
    }
}
