package rlgateway.app;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import rlgateway.client.dns.DnsResolver;
import rlgateway.engine.Engine;
import rlgateway.engine.local.LocalEngine;
import rlgateway.engine.ratelimitly.RatelimitlyService;
import rlgateway.engine.redis.RedisService;
import rlgateway.rules.Events;
import rlgateway.rules.settings.EngineSettings;
import rlgateway.rules.settings.RatelimitlySettings;
import rlgateway.rules.settings.RedisSettings;

/**
 * The process's side of the configured engine. This is the one place that names each concrete engine.
 *
 * @param warmUp ends once a first request on the engines made so far would get a real verdict, or waiting longer
 *     would not help
 * @param engineFor makes a worker's engine
 */
public record EngineService(
        Supplier<CompletableFuture<?>> warmUp, Function<Workers.Worker, Engine> engineFor, Runnable close) {
    public static EngineService start(
            EngineSettings.Store store, LocalEngine local, Supplier<DnsResolver> resolver, Events events) {
        if (store instanceof EngineSettings.Local) {
            return new EngineService(() -> CompletableFuture.completedFuture(true), worker -> local, () -> {});
        }
        if (store instanceof RatelimitlySettings settings) {
            RatelimitlyService service = new RatelimitlyService(settings, resolver.get(), events);
            return new EngineService(service::ready, worker -> service.engineFor(worker.context()), service::close);
        }
        if (store instanceof RedisSettings settings) {
            RedisService service = new RedisService(settings, resolver.get(), events);
            return new EngineService(service::ready, worker -> service.engineFor(worker.context()), () -> {});
        }
        throw new IllegalArgumentException("No engine of type " + store.type());
    }

    public CompletableFuture<?> ready() {
        return warmUp.get();
    }
}
