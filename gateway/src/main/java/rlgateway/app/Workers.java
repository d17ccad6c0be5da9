package rlgateway.app;

import static java.util.Objects.requireNonNull;

import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import rlgateway.engine.Scheduler;
import rlgateway.proxy.Acceptor;
import rlgateway.proxy.ProxyWorker;
import rlgateway.proxy.Setup;
import rlgateway.proxy.loop.EventLoopScheduler;
import rlgateway.rules.Events;
import rlgateway.rules.settings.Address;

/** The event loops, and the proxy on each. Its methods wait for the workers, so no worker may call them. */
public final class Workers {
    /** One event loop. */
    public record Worker(int index, Context context, Scheduler scheduler) {}

    private final Acceptor acceptor;
    private final Vertx vertx;
    private final Events events;
    private final List<Worker> all = new ArrayList<>();
    private final Map<Worker, ProxyWorker> proxies = new ConcurrentHashMap<>();

    Workers(int count, Events events) {
        this.events = events;
        acceptor = new Acceptor(events);
        vertx = Vertx.builder()
                .withTransport(acceptor.transport())
                .with(VertxSettings.options().setEventLoopPoolSize(count))
                .build();
        vertx.exceptionHandler(events::fault);
        for (int index = 0; index < count; index++) {
            // Vert.x gives each new deployment the next event loop.
            Promise<Context> deployed = Promise.promise();
            vertx.deployVerticle(context -> Future.succeededFuture(deployed.tryComplete(context)))
                    .await();
            Context context = deployed.future().await();
            all.add(new Worker(index, context, new EventLoopScheduler(context)));
        }
    }

    public List<Worker> all() {
        return all;
    }

    public int connections() {
        return acceptor.connections();
    }

    public long clientMemory() {
        return acceptor.memory().used();
    }

    Vertx vertx() {
        return vertx;
    }

    /** Gives each worker its proxy. All have one before any listens, so that the first connections are spread. */
    void serve(List<Setup> setups) throws IOException {
        onEach(worker -> Future.succeededFuture(proxies.put(
                worker,
                new ProxyWorker(
                        worker.index, worker.context, worker.scheduler, events, acceptor, setups.get(worker.index)))));
    }

    /** Gives the addresses that are listened on. */
    List<Address> listen() throws IOException {
        return onEach(worker -> proxy(worker).listen()).get(0);
    }

    void reload(List<Setup> setups) throws IOException {
        onEach(worker -> proxy(worker).reload(setups.get(worker.index)));
    }

    void drain(Duration timeout) {
        acceptor.stop();
        try {
            int cut = onEach(worker -> proxy(worker).drain(timeout)).stream()
                    .mapToInt(Integer::intValue)
                    .sum();
            if (cut > 0) {
                events.warn("drain_timed_out", "connections_cut", cut);
            }
        } catch (IOException failure) {
            events.warn("drain_failed", "cause", String.valueOf(failure.getMessage()));
        }
    }

    void close() {
        vertx.close().await();
    }

    private ProxyWorker proxy(Worker worker) {
        return requireNonNull(proxies.get(worker));
    }

    private <T> List<T> onEach(Function<Worker, Future<T>> task) throws IOException {
        List<Future<T>> results = new ArrayList<>();
        for (Worker worker : all) {
            Promise<Void> onWorker = Promise.promise();
            results.add(onWorker.future().compose(started -> task.apply(worker)));
            worker.scheduler.execute(onWorker::complete);
        }
        AsyncResult<?> joined =
                Future.join(results).transform(Future::succeededFuture).await();
        if (joined.failed()) {
            throw new IOException(joined.cause().getMessage(), joined.cause());
        }
        return results.stream().map(Future::result).toList();
    }
}
