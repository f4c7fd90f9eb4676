import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.LocalClientProtocolProvider;
import org.apache.hadoop.mapred.LocalJobRunner;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.security.Credentials;

/**
 * Makes local MapReduce jobs take turns. On a cluster each task has a JVM of its own. Here they share ExecMapper's static
 * "done" flag, so a job that reaches its LIMIT, or the end of its VALUES, would silently end every other job's scan.
 */
public class OneJobAtATime extends LocalClientProtocolProvider {
  private static LocalJobRunner lastRunner;
  private static JobID lastJob;

  @Override
  public ClientProtocol create(Configuration conf) throws IOException {
    conf.setInt("mapreduce.job.maps", 1);
    return new LocalJobRunner(conf) {
      @Override
      public JobStatus submitJob(JobID job, String dir, Credentials credentials) throws IOException {
        synchronized (OneJobAtATime.class) {
          awaitLastJob();
          JobStatus status = super.submitJob(job, dir, credentials);
          lastRunner = this;
          lastJob = job;
          return status;
        }
      }
    };
  }

  private static void awaitLastJob() throws IOException {
    try {
      while (lastRunner != null && !lastRunner.getJobStatus(lastJob).isJobComplete()) {
        Thread.sleep(5);
      }
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }
}
