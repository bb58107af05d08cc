import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.server.namenode.ha.HATestUtil;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.kerby.kerberos.kerb.client.KrbClient;

/** HDFS with three data nodes, and YARN with two node managers. A secure cluster has Kerberos and two name nodes. */
final class Daemons {
  private static final int NODE_MANAGERS = 2;
  private static final String STRIPES = "XOR-2-1-1024k";

  private final MiniDFSCluster hdfs;
  private final MiniMRYarnCluster yarn = new MiniMRYarnCluster("yarn", NODE_MANAGERS);
  private int active;

  Daemons(Configuration conf, File folder, boolean secure) throws Exception {
    String options = "-XX:TieredStopAtLevel=1 -XX:-UsePerfData --add-opens=java.base/java.lang=ALL-UNNAMED";
    MiniDFSCluster.Builder builder = new MiniDFSCluster.Builder(conf, new File(folder, "hdfs")).numDataNodes(3);
    if (secure) {
      options += " -Djava.security.krb5.conf=" + startKerberos(conf, folder);
      builder.nnTopology(MiniDFSNNTopology.simpleHATopology(2, 20020)); // a name node that restarts needs its old port
    }
    conf.set("yarn.nodemanager.admin-env.JAVA_TOOL_OPTIONS", options);
    hdfs = builder.build();
    hdfs.waitActive();
    if (secure) {
      hdfs.transitionToActive(active);
      HATestUtil.setFailoverConfigurations(hdfs, conf, "pair");
    } else {
      conf.set("fs.defaultFS", hdfs.getURI().toString());
    }
    makeFolders(hdfs.getFileSystem(active));
    conf.set("fs.viewfs.mounttable.table.link./mounts/data", conf.get("fs.defaultFS") + "/linked");
    yarn.init(conf);
    yarn.start();
    writeTezSettings(folder);
  }

  Configuration settings() {
    return yarn.getConfig();
  }

  private static void makeFolders(DistributedFileSystem files) throws Exception {
    for (String name : new String[] {"/tmp", "/user", "/linked", "/striped"}) {
      files.mkdirs(new Path(name));
      files.setPermission(new Path(name), new FsPermission("777"));
    }
    files.enableErasureCodingPolicy(STRIPES);
    files.setErasureCodingPolicy(new Path("/striped"), STRIPES);
  }

  /** Leaves the ticket of ann, whom Hadoop knows as anna, in FOLDER/ticket. Returns FOLDER/krb5.conf. */
  private static File startKerberos(Configuration conf, File folder) throws Exception {
    MiniKdc kdc = new MiniKdc(MiniKdc.createConf(), folder);
    kdc.start();
    File keytab = new File(folder, "keytab"), realms = new File(folder, "krb5.conf");
    Files.copy(kdc.getKrb5conf().toPath(), realms.toPath());
    kdc.createPrincipal(keytab, "hadoop/localhost", "HTTP/localhost");
    kdc.createPrincipal("ann", "password");
    KrbClient client = new KrbClient(folder);
    client.setKdcHost(kdc.getHost());
    client.setKdcTcpPort(kdc.getPort());
    client.setAllowUdp(false);
    client.init();
    client.storeTicket(client.requestTgt("ann@" + kdc.getRealm(), "password"), new File(folder, "ticket"));

    String principal = "hadoop/localhost@" + kdc.getRealm();
    for (String daemon : new String[] {"dfs.namenode", "dfs.datanode"}) {
      conf.set(daemon + ".kerberos.principal", principal);
      conf.set(daemon + ".keytab.file", keytab.getPath());
    }
    for (String daemon : new String[] {"yarn.resourcemanager", "yarn.nodemanager", "mapreduce.jobhistory"}) {
      conf.set(daemon + ".principal", principal);
      conf.set(daemon + ".keytab", keytab.getPath());
    }
    conf.set("dfs.web.authentication.kerberos.principal", "HTTP/localhost@" + kdc.getRealm());
    conf.set("dfs.web.authentication.kerberos.keytab", keytab.getPath());
    conf.set("hadoop.security.authentication", "kerberos");
    conf.set("hadoop.security.auth_to_local", "RULE:[1:$1](ann)s/ann/anna/\nDEFAULT");
    conf.set("dfs.block.access.token.enable", "true");
    conf.set("dfs.data.transfer.protection", "authentication");
    conf.set("ignore.secure.ports.for.testing", "true"); // or the web pages would need certificates
    UserGroupInformation.setConfiguration(conf);
    UserGroupInformation.loginUserFromKeytab(principal, keytab.getPath());
    return realms;
  }

  private static void writeTezSettings(File folder) throws Exception {
    Configuration tez = new Configuration(false);
    tez.set("tez.ignore.lib.uris", "true");
    tez.set("tez.cluster.additional.classpath.prefix", System.getProperty("java.class.path"));
    tez.set("tez.am.sleep.time.before.exit.millis", "500");
    tez.set("tez.am.am-rm.heartbeat.interval-ms.max", "100");
    new File(folder, "tez").mkdir();
    try (OutputStream out = new FileOutputStream(new File(folder, "tez/tez-site.xml"))) {
      tez.writeXml(out);
    }
  }

  /** Stops the active name node, and after a while with none has the other take over. The first comes back as the standby. */
  void failOver() throws Exception {
    hdfs.shutdownNameNode(active);
    Thread.sleep(2000);
    hdfs.transitionToActive(1 - active);
    hdfs.restartNameNode(active, false);
    active = 1 - active;
  }

  /** The node managers read this setting only at their start. */
  void checkVirtualMemory() throws Exception {
    for (int i = 0; i < NODE_MANAGERS; i++) {
      Object monitor = yarn.getNodeManager(i).getNMContext().getContainerManager().getContainersMonitor();
      Field enabled = monitor.getClass().getDeclaredField("vmemCheckEnabled");
      enabled.setAccessible(true);
      enabled.set(monitor, true);
    }
  }
}
