package pigpipe;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.security.Credentials;
import org.apache.pig.LoadFunc;
import org.apache.pig.StoreFuncInterface;
import org.apache.pig.StoreResources;

/** The USING clause and the location of a LOAD or STORE. As in Pig, each phase of a job gets an instance of its own. */
final class StorageTarget {
    private static final AtomicInteger SIGNATURES = new AtomicInteger();

    /** The key under which the instances keep their properties in the UDFContext. */
    final String signature = "scope-" + SIGNATURES.incrementAndGet();
    /** The location as it was written, and the folder that a relative one starts from. */
    final String written;
    final Path dir;

    private final String name;
    private final List<String> constructorArguments;

    StorageTarget(Decoder arguments) {
        name = arguments.string();
        constructorArguments = arguments.strings();
        written = arguments.string();
        String folder = arguments.string();
        dir = folder.contains(":/") ? new Path(folder) : new Path(new File(folder).getAbsoluteFile().toURI());
    }

    /** Returns a configuration whose default file system is that of the folder. */
    Configuration configuration() {
        Configuration configuration = Host.configuration();
        URI uri = dir.toUri();
        if (uri.getScheme().equals("file")) {
            configuration.set("fs.defaultFS", "file:///");
        } else if (uri.getAuthority() != null) {
            configuration.set("fs.defaultFS", uri.getScheme() + "://" + uri.getAuthority());
        }
        return configuration;
    }

    boolean isFound() {
        return Host.findClass(name) != null;
    }

    LoadFunc newLoader() throws IOException {
        LoadFunc loader = instantiate(LoadFunc.class, "load");
        loader.setUDFContextSignature(signature);
        return loader;
    }

    StoreFuncInterface newStorer() throws IOException {
        StoreFuncInterface storer = instantiate(StoreFuncInterface.class, "store");
        storer.setStoreFuncUDFContextSignature(signature);
        return storer;
    }

    /** Adds two results: the files that a loader or storer wants shipped, and those that it wants cached. */
    static void addSideFiles(Object function, Encoder results) {
        if (function instanceof LoadFunc) {
            results.add(((LoadFunc) function).getShipFiles());
            results.add(((LoadFunc) function).getCacheFiles());
        } else {
            results.add(function instanceof StoreResources ? ((StoreResources) function).getShipFiles() : null);
            results.add(function instanceof StoreResources ? ((StoreResources) function).getCacheFiles() : null);
        }
    }

    /** Derby, which is Hive's embedded metastore, lets only one process have a database open. */
    static boolean hasOpenedDerby() {
        return Thread.getAllStackTraces().keySet().stream().anyMatch(thread -> thread.getName().startsWith("derby."));
    }

    /** Lets a loader or storer add its tokens to a job. Before Pig 0.18 there is no such method. */
    static void addCredentials(Object function, Job job) throws IOException {
        try {
            function.getClass().getMethod("addCredentials", Credentials.class, Configuration.class)
                    .invoke(function, job.getCredentials(), job.getConfiguration());
        } catch (NoSuchMethodException e) {
            return;
        } catch (ReflectiveOperationException e) {
            throw new IOException(e);
        }
    }

    private <T> T instantiate(Class<T> kind, String verb) {
        Object instance = Host.instantiate(name, constructorArguments);
        if (!kind.isInstance(instance)) {
            throw new Failure("it can't " + verb + ", since it is no " + kind.getName());
        }
        return kind.cast(instance);
    }
}
