import java.io.*;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.pig.PigRunner;
import org.apache.pig.tools.pigstats.PigStats;
import org.joda.time.DateTimeZone;

/**
 * Runs many Pig scripts in one JVM, in the working folder. Each line of input holds the arguments of one
 * `pig -x local`, separated by tabs, and is answered with its exit status. The run's output goes to ../stdout
 * and ../stderr. Pig loops on some inputs: then the answer is "stuck", and the JVM ends.
 */
public class Serve {
    public static void main(String[] unused) throws Exception {
        PrintStream answers = System.out;
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            String[] args = ("-x\tlocal\t-4\tlog4j.properties\t-l\t../pig.log\t" + line).split("\t");
            try (PrintStream out = new PrintStream("../stdout", "UTF-8"); PrintStream err = new PrintStream("../stderr", "UTF-8")) {
                System.setOut(out);
                System.setErr(err);
                String status = run(args);
                answers.println(status);
                if (status.equals("stuck")) {
                    break;
                }
            }
        }
        Runtime.getRuntime().halt(0);
    }

    /** Pig keeps a script's state in thread-local variables, so each script gets a new thread. */
    private static String run(String[] args) throws InterruptedException {
        int[] status = {1};
        Thread script = new Thread(() -> {
            DateTimeZone.setDefault(DateTimeZone.UTC);
            PigStats stats = PigRunner.run(args, null);
            System.out.flush();
            if (stats.getErrorThrowable() != null) {
                stats.getErrorThrowable().printStackTrace();
            }
            status[0] = stats.getReturnCode();
        });
        Duration limit = cpuTime().plusSeconds(12);
        script.start();
        while (script.isAlive() && cpuTime().compareTo(limit) < 0) {
            script.join(500);
        }
        return script.isAlive() ? "stuck" : String.valueOf(status[0]);
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    /** Hadoop's local file system, less the `chmod` process that it starts for every file. */
    public static class Files extends LocalFileSystem {
        public Files() {
            super(new RawLocalFileSystem() {
                @Override
                public void setPermission(Path path, FsPermission permission) {}
            });
        }
    }
}
