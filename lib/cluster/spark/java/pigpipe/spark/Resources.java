package pigpipe.spark;

import java.io.File;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.util.JavaUtils;

/** What a task's commands may use of their executor's machine. */
final class Resources {
    private static final long LEAST_MEGABYTES = 64;
    private static final long LEAST_OVERHEAD_MEGABYTES = 384;

    private final SparkConf conf = SparkEnv.get().conf();

    int threads() {
        return conf.getInt("spark.task.cpus", 1);
    }

    /** A container has only its overhead for other processes than the JVM. Elsewhere the commands get as much as its heap. */
    long megabytes() {
        String master = conf.get("spark.master", "");
        boolean inContainer = master.startsWith("yarn") || master.startsWith("k8s");
        long all = Runtime.getRuntime().maxMemory() >> 20;
        if (inContainer) {
            long usual = Math.max(LEAST_OVERHEAD_MEGABYTES, (long) (all * conf.getDouble("spark.executor.memoryOverheadFactor", 0.1)));
            String given = conf.get("spark.executor.memoryOverhead", usual + "m");
            all = JavaUtils.byteStringAsMb(given) / 2;
        }
        int cores = conf.getInt("spark.executor.cores", inContainer ? 1 : Runtime.getRuntime().availableProcessors());
        return Math.max(LEAST_MEGABYTES, all / Math.max(1, cores / threads()));
    }

    /** Returns one of the folders that Spark spills to, looked for in Spark's own order. */
    File localFolder(long attempt) {
        String folders = conf.get("spark.local.dir", System.getProperty("java.io.tmpdir"));
        for (String variable : new String[] {"SPARK_LOCAL_DIRS", "SPARK_EXECUTOR_DIRS", "LOCAL_DIRS"}) {
            folders = System.getenv().getOrDefault(variable, folders);
        }
        String[] all = folders.split("[,:]");
        return new File(all[(int) (attempt % all.length)]).getAbsoluteFile();
    }
}
