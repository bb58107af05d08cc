import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;
import org.apache.log4j.Appender;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.WriterAppender;
import org.apache.log4j.spi.Filter;
import org.apache.log4j.spi.LoggingEvent;

/**
 * Hadoop for the tests, in one JVM and on loopback: `Cluster local|yarn|secure FOLDER`.
 *
 * <p>Unless local it starts the Daemons. It writes the client's settings to FOLDER, prints a port,
 * and runs until its input ends. On that port it does what the hadoop command would, which spares a JVM for each job.
 */
public final class Cluster {
  private static final String LOOPBACK = "127.0.0.1";
  /** Hadoop declares its options through static fields, so only one command at a time may be reading its own. */
  private static final ReentrantLock PARSING = new ReentrantLock();
  private static Daemons daemons;

  public static void main(String[] args) throws Exception {
    File folder = new File(args[1]);
    Configuration conf = new JobConf();
    conf.addResource("test-site.xml");
    conf.set("hadoop.tmp.dir", new File(folder, "tmp").getPath());
    conf.set("mapreduce.jobtracker.staging.root.dir", new File(folder, "staging").getPath());
    if (args[0].equals("local")) {
      conf.set("mapreduce.task.io.sort.mb", "8"); // all tasks share this heap
    } else {
      daemons = new Daemons(conf, folder, args[0].equals("secure"));
      conf = daemons.settings();
    }
    // Each of Hadoop's default files is read after the site files before it, and would undo them.
    File core = new File(folder, "core-site.xml");
    writeChanges(conf, core);
    for (String part : new String[] {"hdfs", "mapred", "yarn"}) {
      Files.copy(core.toPath(), new File(folder, part + "-site.xml").toPath());
    }

    ServerSocket server = new ServerSocket(0, 50, InetAddress.getByName(LOOPBACK));
    Configuration settings = conf;
    new Thread(() -> serve(server, settings)).start();
    System.out.println("port " + server.getLocalPort());
    System.in.readAllBytes();
    // The folder is thrown away, so the daemons need not stop in good order.
    ProcessHandle.current().descendants().toList().forEach(ProcessHandle::destroyForcibly);
    Runtime.getRuntime().halt(0);
  }

  private static void writeChanges(Configuration conf, File file) throws Exception {
    Configuration defaults = new JobConf(), changes = new Configuration(false);
    for (Map.Entry<String, String> property : conf) {
      if (!Objects.equals(property.getValue(), defaults.getRaw(property.getKey()))) {
        changes.set(property.getKey(), property.getValue());
      }
    }
    try (OutputStream out = new FileOutputStream(file)) {
      changes.writeXml(out);
    }
  }

  private static void serve(ServerSocket server, Configuration conf) {
    try {
      while (true) {
        Socket client = server.accept();
        new Thread(() -> answer(client, conf)).start();
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** Reads the hadoop command's arguments, a line each and then an empty one. Writes its log, and then its status. */
  private static void answer(Socket client, Configuration conf) {
    try (client; PrintStream out = new PrintStream(client.getOutputStream(), true)) {
      BufferedReader in = new BufferedReader(new InputStreamReader(client.getInputStream(), StandardCharsets.UTF_8));
      List<String> args = new ArrayList<>();
      for (String line; !(line = in.readLine()).isEmpty(); ) {
        args.add(line);
      }
      Appender log = logOfThisThread(out);
      Logger.getRootLogger().addAppender(log);
      int status = 1;
      PARSING.lock();
      try {
        status = run(args, conf);
      } catch (Exception e) {
        e.printStackTrace(out);
      } finally {
        if (PARSING.isHeldByCurrentThread()) {
          PARSING.unlock();
        }
        Logger.getRootLogger().removeAppender(log);
      }
      out.println("exit " + status);
    } catch (Exception e) {
      e.printStackTrace();
    }
  }

  /** Two commands are the tests' own. */
  private static int run(List<String> args, Configuration conf) throws Exception {
    switch (args.get(0)) {
      case "fail-over" -> daemons.failOver();
      case "check-virtual-memory" -> daemons.checkVirtualMemory();
      default -> {
        boolean streams = args.get(0).equals("jar");
        String[] rest = args.subList(streams ? 2 : 1, args.size()).toArray(new String[0]);
        return ToolRunner.run(new JobConf(conf), streams ? streamJob() : new JobClient(), rest);
      }
    }
    return 0;
  }

  private static StreamJob streamJob() {
    return new StreamJob() {
      @Override
      public int submitAndMonitorJob() throws IOException {
        PARSING.unlock();
        return super.submitAndMonitorJob();
      }
    };
  }

  private static Appender logOfThisThread(PrintStream out) {
    Thread thread = Thread.currentThread();
    Appender log = new WriterAppender(new PatternLayout("%p %c{2}: %m%n"), out);
    log.addFilter(new Filter() {
      @Override
      public int decide(LoggingEvent event) {
        return Thread.currentThread() == thread ? ACCEPT : DENY;
      }
    });
    return log;
  }
}
