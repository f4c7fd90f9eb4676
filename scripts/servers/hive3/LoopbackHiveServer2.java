import java.lang.reflect.Field;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.Service;
import org.apache.hive.service.cli.thrift.ThriftCLIService;
import org.apache.hive.service.server.HiveServer2;

/**
 * HiveServer2 3.1.2 ignores hive.server2.thrift.bind.host and listens on every interface, where anyone could run code
 * through it. This starts it with its binary transport on loopback.
 */
public class LoopbackHiveServer2 {
  public static void main(String[] args) {
    try {
      HiveServer2 server = new HiveServer2();
      server.init(new HiveConf());
      Field host = ThriftCLIService.class.getDeclaredField("hiveHost");
      host.setAccessible(true);
      for (Service service : server.getServices()) {
        if (service instanceof ThriftCLIService) host.set(service, "127.0.0.1");
      }
      server.start();
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }
}
