package rlgateway.app;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.util.Random;
import rlgateway.rules.settings.Address;

/**
 * Made-up clients for the demo: a crowd that ebbs and flows, a few who ask too much, and a backend that is slow now and
 * then. Their addresses are from the ranges kept for documentation, and appear only in {@code X-Forwarded-For}.
 */
final class DemoTraffic {
    private static final int TICK_MILLIS = 50;
    private static final int CYCLE_SECONDS = 60;

    private final Random random = new Random();
    private final HttpClient client;
    private final Address gateway;
    private long ticks;

    private DemoTraffic(Vertx vertx, Address gateway) {
        this.client =
                vertx.createHttpClient(new PoolOptions().setHttp1MaxSize(64).setMaxWaitQueueSize(256));
        this.gateway = gateway;
    }

    /** It goes on until {@code vertx} closes. */
    static void start(Vertx vertx, Address gateway) {
        DemoTraffic traffic = new DemoTraffic(vertx, gateway);
        vertx.setPeriodic(TICK_MILLIS, timer -> traffic.tick());
    }

    private void tick() {
        double seconds = ticks++ * TICK_MILLIS / 1000.0;
        double phase = seconds % CYCLE_SECONDS;

        atRate(60 + 18 * Math.sin(seconds / 7), () -> send(to("/", anyone())));
        atRate(2, () -> send(to("/limited", anyone())));
        atRate(6, () -> send(to("/limited", "203.0.113." + (20 + random.nextInt(1 + random.nextInt(3))))));
        atRate(22, () -> {
            String key = "demo-key-of-customer-" + random.nextInt(1 + random.nextInt(5));
            send(to("/api", anyone()).putHeader("X-Api-Key", key));
        });
        if (phase >= 12 && phase < 24) {
            atRate(160, () -> send(to("/", "203.0.113.66")));
        }
        int backendMillis = (phase >= 36 && phase < 48 ? 280 : 40) + random.nextInt(40);
        atRate(25, () -> send(to("/work?ms=" + backendMillis, anyone())));
    }

    private String anyone() {
        return "198.51.100." + (1 + random.nextInt(250));
    }

    private void atRate(double perSecond, Runnable request) {
        for (double due = perSecond * TICK_MILLIS / 1000 - random.nextDouble(); due > 0; due--) {
            request.run();
        }
    }

    private RequestOptions to(String target, String from) {
        return new RequestOptions()
                .setHost(gateway.host())
                .setPort(gateway.port())
                .setURI(target)
                .putHeader("X-Forwarded-For", from);
    }

    /** The answer is of no interest, nor is a failure while the gateway stops. */
    private void send(RequestOptions request) {
        client.request(request).compose(open -> open.send().compose(HttpClientResponse::end));
    }
}
