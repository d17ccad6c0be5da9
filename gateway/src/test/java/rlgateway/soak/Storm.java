package rlgateway.soak;

import io.vertx.core.Context;
import io.vertx.core.http.HttpClient;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import rlgateway.testing.GatewayProcess;

/** A spell of traffic, during which the upstreams, the engine and the configuration never stay as they are. */
final class Storm {
    private static final int CLIENTS = 32;

    private final GatewayProcess gateway;
    private final Rules rules;
    private final Books books;
    private final long gapNanos;
    private final AtomicLong nextTurn = new AtomicLong();
    private final List<Thread> threads = new ArrayList<>();
    private long endsAt;

    private interface Act {
        void once() throws Exception;
    }

    Storm(GatewayProcess gateway, Rules rules, Books books, int rate) {
        this.gateway = gateway;
        this.rules = rules;
        this.books = books;
        gapNanos = 1_000_000_000 / rate;
    }

    /** Returns with every client gone, and all that was stopped running again. */
    void rage(Duration duration, SplittableRandom seeds) throws GeneralSecurityException, InterruptedException {
        nextTurn.set(System.nanoTime());
        endsAt = System.nanoTime() + duration.toNanos();
        List<Client> clients = clients(seeds);
        for (Client client : clients) {
            SplittableRandom random = seeds.split();
            repeat(() -> {
                awaitTurn();
                client.perform(Errand.pick(random));
            });
        }
        SplittableRandom forUpstreams = seeds.split();
        SplittableRandom forEngine = seeds.split();
        SplittableRandom forReloads = seeds.split();
        repeat(() -> troubleAnUpstream(forUpstreams));
        repeat(() -> stopTheEngine(forEngine));
        repeat(() -> reload(forReloads));
        for (Thread thread : threads) {
            thread.join();
        }
        threads.clear();
        clients.forEach(Client::hangUp);
    }

    private List<Client> clients(SplittableRandom seeds) throws GeneralSecurityException {
        List<HttpClient> shared = List.of(Http2Client.connection(false), Http2Client.connection(true));
        Context loop = Soak.VERTX.getOrCreateContext();
        List<Client> clients = new ArrayList<>();
        for (int index = 0; index < CLIENTS; index++) {
            boolean secure = index % 4 == 1;
            int listener = secure ? 1 : 0;
            int port = gateway.port(listener);
            clients.add(
                    index % 3 == 0
                            ? new Http2Client(
                                    books, seeds.split(), loop, shared.get(listener), port, secure ? "h2s" : "h2")
                            : new Http1Client(books, seeds.split(), port, secure, index % 8 == 2));
        }
        return clients;
    }

    private void awaitTurn() throws InterruptedException {
        long now = System.nanoTime();
        long turn = nextTurn.updateAndGet(last -> Math.max(last, now - CLIENTS * gapNanos) + gapNanos);
        Thread.sleep(Math.max(0, turn - now) / 1_000_000);
    }

    private void troubleAnUpstream(SplittableRandom random) throws InterruptedException {
        Thread.sleep(random.nextInt(2000, 8000));
        Upstream upstream =
                rules.upstreams().get(random.nextInt(rules.upstreams().size()));
        if (random.nextInt(3) == 0) {
            upstream.stall(random.nextInt(500, 3000));
        } else {
            upstream.kill();
            Thread.sleep(random.nextInt(2000));
            upstream.start();
        }
    }

    private void stopTheEngine(SplittableRandom random) throws InterruptedException {
        Thread.sleep(random.nextInt(4000, 14_000));
        Runnable resume = rules.store().stop(random);
        Thread.sleep(random.nextInt(200, 3000));
        resume.run();
    }

    private void reload(SplittableRandom random) throws IOException, InterruptedException {
        Thread.sleep(random.nextInt(1000, 5000));
        gateway.write(rules.variant(random) + (random.nextInt(10) == 0 ? "broken-on-purpose = 1" : ""));
        gateway.signal("HUP");
    }

    private void repeat(Act act) {
        Thread thread = new Thread(() -> {
            try {
                while (System.nanoTime() - endsAt < 0 && gateway.alive()) {
                    act.once();
                }
            } catch (Exception | AssertionError failure) {
                books.check(false, "a client or a fault could not go on", failure);
            }
        });
        threads.add(thread);
        thread.start();
    }
}
