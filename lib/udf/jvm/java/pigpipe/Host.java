package pigpipe;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.pig.FuncSpec;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.util.UDFContext;
import org.joda.time.DateTimeZone;

/** What all services share: the registered jars and the script's properties. */
final class Host implements Service {
    private static final Jars JARS = new Jars();
    private static final String[] DEFAULT_IMPORTS = {
        "", "java.lang.", "org.apache.pig.builtin.", "org.apache.pig.impl.builtin.",
    };
    /** Hadoop's default of 4 KB costs a system call for every few rows. */
    private static final String BUFFER_PROPERTY = "io.file.buffer.size";
    private static final int BUFFER_BYTES = 64 << 10;
    private static volatile Properties properties = new Properties();
    private static JobConf configuration;

    /** Takes the only action, "configure", with the properties and the paths of the jars. */
    @Override
    public void serve(String action, Decoder arguments, Encoder results) throws IOException {
        Properties given = new Properties();
        // Pig sets these itself, and its own functions read them.
        String now = System.getenv().getOrDefault("PIG_NOW", Long.toString(System.currentTimeMillis()));
        given.setProperty("exectype", "LOCAL");
        given.setProperty("pig.script.submitted.timestamp", now);
        given.setProperty("pig.job.submitted.timestamp", now);
        given.putAll((Map<?, ?>) arguments.value());
        for (String path : arguments.strings()) {
            JARS.add(new File(path).toURI().toURL());
        }
        String zone = given.getProperty("pig.datetime.default.tz");
        if (zone != null) {
            DateTimeZone.setDefault(DateTimeZone.forID(zone));
        }
        synchronized (Host.class) {
            properties = given;
            configuration = null;
        }
    }

    /** Gives this thread what Pig keeps for each: the class loader, the import list and the client's properties. */
    static void adoptThread() {
        Thread.currentThread().setContextClassLoader(JARS);
        PigContext.setClassLoader(JARS);
        PigContext.setPackageImportList(imports());
        Properties client = new Properties();
        client.putAll(System.getProperties());
        client.putAll(properties);
        UDFContext.getUDFContext().setClientSystemProps(client);
    }

    private static ArrayList<String> imports() {
        ArrayList<String> imports = new ArrayList<>();
        for (String prefix : DEFAULT_IMPORTS) {
            imports.add(prefix);
        }
        int next = 1;
        for (String name : properties.getProperty("udf.import.list", "").split(":")) {
            if (!name.isEmpty()) {
                imports.add(next++, name.endsWith(".") ? name : name + ".");
            }
        }
        return imports;
    }

    /** Returns the loader of the registered jars. */
    static ClassLoader classLoader() {
        return JARS;
    }

    /** Returns the properties of SET and -D. They must not be changed. */
    static Properties properties() {
        return properties;
    }

    /** Returns a new configuration for a job: Hadoop's defaults, and the script's properties over them. */
    static synchronized Configuration configuration() {
        if (configuration == null) {
            configuration = new JobConf();
            configuration.setClassLoader(JARS);
            if (configuration.getInt(BUFFER_PROPERTY, 0) < BUFFER_BYTES) {
                configuration.setInt(BUFFER_PROPERTY, BUFFER_BYTES);
            }
            for (String key : properties.stringPropertyNames()) {
                configuration.set(key, properties.getProperty(key));
            }
        }
        return new JobConf(configuration);
    }

    /** Returns the class that a script means by a name, or null. */
    static Class<?> findClass(String name) {
        for (String prefix : imports()) {
            try {
                return Class.forName(prefix + name, false, JARS);
            } catch (ClassNotFoundException e) {
                continue; // it may be under the next prefix
            }
        }
        return null;
    }

    /** Makes an instance as Pig does, with a constructor that takes the strings one by one or as an array. */
    static Object instantiate(String name, List<String> arguments) {
        Class<?> found = findClass(name);
        if (found == null) {
            throw new Failure("there is no class " + name + " in the registered jars");
        }
        String[] strings = arguments.isEmpty() ? null : arguments.toArray(new String[0]);
        return PigContext.instantiateFuncFromSpec(new FuncSpec(found.getName(), strings));
    }

    /** A loader that grows with each REGISTER. */
    private static final class Jars extends URLClassLoader {
        static {
            registerAsParallelCapable();
        }

        Jars() {
            super(new URL[0], Host.class.getClassLoader());
        }

        void add(URL jar) {
            addURL(jar);
        }
    }
}
