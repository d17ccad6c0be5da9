import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import rlgateway.client.MeasuredWork;
import rlgateway.client.RatelimitlyClient;
import rlgateway.client.Request;
import rlgateway.client.RequestPolicy;
import rlgateway.client.Result;
import rlgateway.client.Tracker;
import rlgateway.client.key.ApiKey;

/** Calls a pretend backend that turns slow, until a latency guard starts to shed the calls. */
public class LatencyTrackerExample {
    public static void main(String[] args) {
        String key = System.getenv("RATELIMITLY_AUTH_KEY");
        String tenant = System.getenv("RATELIMITLY_TENANT");
        String host = System.getenv("RATELIMITLY_EXAMPLE_SERVER_HOST");
        String port = System.getenv("RATELIMITLY_EXAMPLE_SERVER_PORT");
        if (key == null || (host == null) != (port == null)) {
            System.err.println("Set RATELIMITLY_AUTH_KEY, and both or neither of"
                    + " RATELIMITLY_EXAMPLE_SERVER_HOST and RATELIMITLY_EXAMPLE_SERVER_PORT.");
            System.exit(2);
        }
        var builder = RatelimitlyClient.builder(ApiKey.parse(key)).policy(RequestPolicy.standard(Duration.ofMillis(100)));
        if (host != null) {
            builder.fixedEndpoint(new InetSocketAddress(host, Integer.parseInt(port)));
        } else if (tenant != null) {
            builder.tenant(tenant);
        }
        try (RatelimitlyClient client = builder.build()) {
            callBackend(client);
        }
    }

    private static void callBackend(RatelimitlyClient client) {
        // A name of its own for each run, so that the last run's samples do not count.
        Tracker backend = Tracker.named("example-" + System.currentTimeMillis()).withMaxSamples(3).withMinSamples(1);
        Request whileFast = Request.of().withGuards(backend.below(Duration.ofMillis(100)));
        var work = new MeasuredWork(client, backend, MeasuredWork.OnFailure.SKIP);

        for (int millis : new int[] {5, 5, 120, 120, 120, 120, 120}) {
            var later = CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS);
            Result result = work.run(whileFast, () -> CompletableFuture.supplyAsync(() -> "done", later))
                    .join()
                    .admission();
            if (result instanceof Result.Failed failed) {
                System.out.println("no decision: " + failed.detail());
            } else if (result instanceof Result.Denied denied) {
                System.out.println("shed: the latency is " + denied.guards().get(0).latencyMillis() + " ms");
            } else {
                System.out.println("ran for " + millis + " ms");
            }
        }
    }
}
