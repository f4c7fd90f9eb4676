import java.io.File;
import java.net.InetSocketAddress;
import javax.security.sasl.AuthenticationException;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.auth.PasswdAuthenticationProvider;
import org.apache.hive.service.server.HiveServer2;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** Runs the servers that scripts/servers/secure-hive lists in one JVM, which starts far sooner than nine. */
public class SecureHive implements PasswdAuthenticationProvider {
  private static final String KERBEROS = "hive.server2.authentication=KERBEROS";
  private static final String PASSWORD = "hive.server2.authentication=CUSTOM";
  private static final String HTTP = "hive.server2.transport.mode=http";
  private static final String TLS = "hive.server2.use.SSL=true";
  private static final String DISCOVERED = "hive.server2.support.dynamic.service.discovery=true";
  private static final String SECURITY = "org.apache.hadoop.hive.ql.security.";

  public static void main(String[] args) {
    try {
      startAll();
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1); // the threads that did start would keep the JVM alive
    }
  }

  private static void startAll() throws Exception {
    File data = new File("zookeeper");
    ServerCnxnFactory.createFactory(new InetSocketAddress("localhost", 2181), 0).startup(new ZooKeeperServer(data, data, 2000));
    start(10000, KERBEROS);
    start(10001, KERBEROS, "hive.server2.thrift.sasl.qop=auth-int");
    start(10002, KERBEROS, "hive.server2.thrift.sasl.qop=auth-conf", DISCOVERED);
    start(10003, PASSWORD, "hive.security.authorization.enabled=true",
        "hive.security.authorization.manager=" + SECURITY + "authorization.plugin.sqlstd.SQLStdHiveAuthorizerFactory",
        "hive.security.authenticator.manager=" + SECURITY + "SessionStateUserAuthenticator");
    start(10004, "hive.server2.authentication=NOSASL");
    start(10005, PASSWORD, TLS);
    start(10006, KERBEROS, HTTP);
    start(10007, PASSWORD, HTTP, TLS, DISCOVERED, "hive.server2.thrift.http.path=gateway");
    new File("ready").createNewFile();
  }

  private static void start(int port, String... settings) {
    HiveConf conf = new HiveConf();
    conf.setInt("hive.server2.thrift.port", port);
    conf.setInt("hive.server2.thrift.http.port", port);
    conf.setInt("hive.server2.zookeeper.namespace", port);
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      conf.set(pair[0], pair[1]);
    }
    HiveServer2 server = new HiveServer2();
    server.init(conf);
    server.start();
  }

  @Override
  public void Authenticate(String user, String password) throws AuthenticationException {
    if (!user.equals("etl") || !password.equals("s3cret")) {
      throw new AuthenticationException("wrong user or password");
    }
  }
}
