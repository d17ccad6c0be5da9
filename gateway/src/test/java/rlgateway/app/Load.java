package rlgateway.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import rlgateway.testing.Await;
import rlgateway.testing.Response;
import rlgateway.testing.Streams;
import rlgateway.testing.Wire;

/** Clients that POST without pause, each on one connection until it is told to leave, and never try a request again. */
final class Load {
    private final List<CompletableFuture<Void>> clients = new ArrayList<>();
    private final AtomicInteger answered = new AtomicInteger();
    private final int port;
    private volatile boolean stopped;

    Load(int port) {
        this.port = port;
        for (int each = 0; each < 6; each++) {
            Callable<Void> client = each < 4 ? this::overHttp1 : this::overHttp2;
            clients.add(CompletableFuture.runAsync(() -> run(client), task -> new Thread(task).start()));
        }
    }

    private static void run(Callable<Void> client) {
        try {
            client.call();
        } catch (Exception lost) {
            throw new AssertionError("A request was lost", lost);
        }
    }

    private Void overHttp1() throws IOException {
        try (Wire wire = Wire.connect(port, "127.0.0.1")) {
            Response response;
            do {
                response = wire.request("POST", "/", "Content-Length: 4")
                        .send("body")
                        .response();
                count(response);
            } while (!stopped && response.header("Connection") == null);
        }
        return null;
    }

    private Void overHttp2() {
        try (Streams streams = new Streams(port)) {
            AtomicBoolean toldToLeave = new AtomicBoolean();
            streams.connection().goAwayHandler(goAway -> toldToLeave.set(true));
            while (!stopped && !toldToLeave.get()) {
                count(streams.send("POST", "/", "body"));
            }
        }
        return null;
    }

    private void count(Response response) {
        assertThat(response.json().getString("body")).isEqualTo("body");
        answered.incrementAndGet();
    }

    void awaitMore(int requests) {
        int goal = answered.get() + requests;
        Await.until("the load goes on", () -> answered.get() >= goal);
    }

    /** Gives the number of answers, and fails if any request had none. */
    int stop() {
        stopped = true;
        clients.forEach(CompletableFuture::join);
        return answered.get();
    }
}
