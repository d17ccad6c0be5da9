package rlgateway.app;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Things that outlive a reload. Each is made once for its settings and closed when the last configuration that needs it
 * has served its last request.
 */
final class Resources {
    /** Something to keep. Closing it must not wait for a worker. */
    private record Kept(Object value, Runnable close, Holder dependencies, AtomicInteger holders) {}

    private record Name(Class<?> type, Object settings) {}

    private final Map<Name, Kept> kept = new HashMap<>();

    Holder newHolder() {
        return new Holder();
    }

    /** The resources that one configuration, or one other resource, depends on. */
    final class Holder {
        private final List<Name> held = new ArrayList<>();

        /** @param make gets a holder of its own for what it depends on in turn */
        <T> T hold(Class<T> type, Object settings, Function<Holder, T> make, Consumer<T> close) {
            synchronized (Resources.this) {
                Name name = new Name(type, settings);
                Kept resource = kept.get(name);
                if (resource == null) {
                    Holder dependencies = new Holder();
                    try {
                        T made = make.apply(dependencies);
                        resource = new Kept(made, () -> close.accept(made), dependencies, new AtomicInteger());
                    } finally {
                        if (resource == null) {
                            dependencies.release();
                        }
                    }
                    kept.put(name, resource);
                }
                resource.holders.incrementAndGet();
                held.add(name);
                return type.cast(resource.value);
            }
        }

        void release() {
            synchronized (Resources.this) {
                for (Name name : held) {
                    Kept resource = requireNonNull(kept.get(name));
                    if (resource.holders.decrementAndGet() == 0) {
                        kept.remove(name);
                        resource.close.run();
                        resource.dependencies.release();
                    }
                }
                held.clear();
            }
        }
    }
}
