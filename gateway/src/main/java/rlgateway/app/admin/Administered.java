package rlgateway.app.admin;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.Admission;
import rlgateway.proxy.upstream.Servers;
import rlgateway.rules.settings.Configuration;

/** The running gateway, as the admin port sees it. Only {@link #reload} blocks. */
public interface Administered {
    /** @param errors empty if the new configuration is serving */
    record Reload(Instant at, List<String> errors) {}

    Configuration configuration();

    Collection<Servers> upstreams();

    /** Listening, and not draining. */
    boolean ready();

    boolean draining();

    /** Of clients. */
    int connections();

    /** The bytes that clients' connections hold beyond their allowances. */
    long clientMemory();

    /** Null before the first. */
    @Nullable
    Reload lastReload();

    /** Gives the errors. */
    List<String> reload();

    /** Runs a task on that worker, with the admission that it uses now. */
    void onWorker(int worker, Consumer<Admission> task);
}
