package rlgateway.app;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.Admission;
import rlgateway.admission.SharedAdmission;
import rlgateway.app.admin.AdminServer;
import rlgateway.app.admin.Administered;
import rlgateway.app.admin.Instruments;
import rlgateway.config.ConfigLoader.Loaded;
import rlgateway.config.InvalidConfiguration;
import rlgateway.engine.Clock;
import rlgateway.engine.local.LocalEngine;
import rlgateway.observe.AccessLog;
import rlgateway.observe.Diagnostics;
import rlgateway.observe.LibraryLogging;
import rlgateway.observe.Metrics;
import rlgateway.observe.RequestObserver;
import rlgateway.proxy.upstream.Servers;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.AdminSettings;
import rlgateway.rules.settings.Configuration;
import rlgateway.rules.settings.ServerLimits;

/** A running gateway: it starts, reloads and drains. None of its methods may be called on a worker. */
public final class Gateway implements Administered, AutoCloseable {
    private static final long WATCH_EVERY_MILLIS = 500;
    private static final long SWEEP_EVERY_SECONDS = 10;
    private static final Duration LAST_WORDS = Duration.ofSeconds(1);

    private final ConfigSource source;
    private final Diagnostics diagnostics;
    private final AccessLog accessLog;
    private final Metrics metrics = new Metrics();
    private final LocalEngine local;
    private final SharedAdmission shared;
    private final Workers workers;
    private final Deployer deployer;
    private final FileWatch fileWatch = new FileWatch();
    private final ScheduledExecutorService chores = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "rl-gateway-chores");
        thread.setDaemon(true);
        return thread;
    });
    private final AtomicBoolean draining = new AtomicBoolean();

    private volatile Deployment deployment;
    private volatile List<Address> addresses = List.of();
    private volatile @Nullable Reload lastReload;
    private volatile @Nullable AdminServer admin;

    /**
     * Returns once it is listening.
     *
     * @param out gets the access log, unless that goes to a file
     * @param err gets the diagnostics
     * @throws IOException with a message for the operator, if a port or the log cannot be opened
     */
    public static Gateway start(ConfigSource source, OutputStream out, OutputStream err)
            throws InvalidConfiguration, IOException {
        Loaded loaded = source.load();
        Gateway gateway = new Gateway(source, loaded.configuration(), out, err);
        try {
            gateway.open(loaded);
        } catch (IOException failure) {
            gateway.close();
            throw failure;
        }
        return gateway;
    }

    private Gateway(ConfigSource source, Configuration configuration, OutputStream out, OutputStream err) {
        this.source = source;
        diagnostics = new Diagnostics(err);
        diagnostics.setLevel(configuration.logLevel());
        LibraryLogging.sendTo(diagnostics);
        accessLog = new AccessLog(out, diagnostics);
        local = new LocalEngine(Clock.SYSTEM, diagnostics);
        shared = new SharedAdmission(local, Clock.SYSTEM, diagnostics);
        workers = new Workers(configuration.workers(), diagnostics);
        // Only the admin port reads the metrics, and a reload cannot open it.
        List<RequestObserver> observers = workers.all().stream()
                .map(worker -> configuration.admin() == null
                        ? accessLog.newObserver()
                        : metrics.observerOf(worker.index()).andThen(accessLog.newObserver()))
                .toList();
        deployer = new Deployer(workers, local, shared, observers, diagnostics);
        deployment = deployer.build(configuration);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The chores run until the executor stops.
    private synchronized void open(Loaded loaded) throws IOException {
        Configuration configuration = loaded.configuration();
        workers.serve(deployment.setups());
        accessLog.reconfigure(configuration.accessLog());
        openAdmin(configuration.admin());
        addresses = workers.listen();
        warnOf(loaded);
        diagnostics.info(
                "started",
                "listen",
                addresses.stream().map(Address::toString).collect(Collectors.joining(",")),
                "workers",
                configuration.workers(),
                "engine",
                configuration.engine().store().type(),
                "pid",
                ProcessHandle.current().pid());
        fileWatch.watch(configuration.files(), Map.of());
        chores.scheduleWithFixedDelay(
                this::reloadIfChanged, WATCH_EVERY_MILLIS, WATCH_EVERY_MILLIS, TimeUnit.MILLISECONDS);
        chores.scheduleWithFixedDelay(local::sweep, SWEEP_EVERY_SECONDS, SWEEP_EVERY_SECONDS, TimeUnit.SECONDS);
    }

    private void openAdmin(@Nullable AdminSettings settings) throws IOException {
        if (settings != null) {
            Instruments instruments = new Instruments(metrics, diagnostics, accessLog, shared, local.statistics());
            AdminServer server = new AdminServer(settings.listen(), this, instruments, VertxSettings.options());
            admin = server;
            diagnostics.info("admin_started", "listen", server.address());
        }
    }

    private synchronized void reloadIfChanged() {
        if (configuration().watch() && fileWatch.changed()) {
            reload();
        }
    }

    /** Parses, checks, builds, then swaps. Gives the errors; with any, nothing has changed but that the log is reopened. */
    @Override
    public synchronized List<String> reload() {
        if (draining.get()) {
            return List.of("the gateway is stopping");
        }
        Map<Path, String> before = fileWatch.snapshot();
        Set<Path> files = new HashSet<>();
        List<String> errors;
        try {
            Loaded loaded = source.load();
            files.addAll(loaded.configuration().files());
            errors = RestartSettings.changed(configuration(), loaded.configuration());
            if (errors.isEmpty()) {
                swap(loaded);
            }
        } catch (InvalidConfiguration invalid) {
            files.addAll(invalid.files());
            errors = invalid.problems().stream().map(Object::toString).toList();
        } catch (IOException failure) {
            errors = List.of(String.valueOf(failure.getMessage()));
        } catch (RuntimeException fault) {
            errors = List.of("the gateway failed with " + fault.getClass().getName());
        }
        files.addAll(configuration().files());
        fileWatch.watch(files, before);
        lastReload = new Reload(Instant.now(), errors);
        if (errors.isEmpty()) {
            diagnostics.info("reloaded");
        } else {
            errors.forEach(error -> diagnostics.error("reload_failed", "error", error));
            reopenLog();
        }
        return errors;
    }

    private void swap(Loaded loaded) throws IOException {
        Configuration configuration = loaded.configuration();
        accessLog.reconfigure(configuration.accessLog());
        deployment = deployer.build(configuration);
        diagnostics.setLevel(configuration.logLevel());
        workers.reload(deployment.setups());
        warnOf(loaded);
    }

    /** Log rotation sends the same signal as a reload, and must work while the file has an error in it. */
    private void reopenLog() {
        try {
            accessLog.reconfigure(configuration().accessLog());
        } catch (IOException failure) {
            diagnostics.error("reload_failed", "error", String.valueOf(failure.getMessage()));
        }
    }

    private void warnOf(Loaded loaded) {
        loaded.warnings().forEach(warning -> diagnostics.warn("configuration_warning", "warning", warning));
    }

    /** Serves on for {@code drain-delay}, stops accepting, finishes what is in flight, and stops. */
    public void drain() throws InterruptedException {
        if (!draining.compareAndSet(false, true)) {
            return;
        }
        ServerLimits limits = configuration().limits();
        diagnostics.info("draining", "connections", workers.connections());
        Thread.sleep(limits.drainDelay().toMillis());
        stop(limits.drainTimeout());
    }

    /** Stops without waiting for requests. */
    @Override
    public void close() {
        if (draining.compareAndSet(false, true)) {
            stop(Duration.ZERO);
        }
    }

    private synchronized void stop(Duration timeout) {
        chores.shutdownNow();
        workers.drain(timeout);
        deployer.awaitClosed(LAST_WORDS);
        if (admin != null) {
            admin.close();
        }
        workers.close();
        accessLog.close();
        if (!addresses.isEmpty()) {
            diagnostics.info("stopped");
        }
        diagnostics.close();
    }

    /** Where it listens, with the real ports. */
    public List<Address> addresses() {
        return addresses;
    }

    /** Null without an admin port. */
    public @Nullable Address adminAddress() {
        return admin == null ? null : admin.address();
    }

    @Override
    public boolean ready() {
        return !addresses.isEmpty() && !draining();
    }

    @Override
    public int connections() {
        return workers.connections();
    }

    @Override
    public long clientMemory() {
        return workers.clientMemory();
    }

    @Override
    public Collection<Servers> upstreams() {
        return deployment.upstreams().values();
    }

    @Override
    public void onWorker(int worker, Consumer<Admission> task) {
        // Looked up on the worker, which retires an admission only after the deployment has changed.
        workers.all()
                .get(worker)
                .scheduler()
                .execute(() -> task.accept(deployment.setups().get(worker).admission()));
    }

    @Override
    public Configuration configuration() {
        return deployment.configuration();
    }

    public Deployment deployment() {
        return deployment;
    }

    public Workers workers() {
        return workers;
    }

    public LocalEngine localEngine() {
        return local;
    }

    public SharedAdmission admission() {
        return shared;
    }

    public Diagnostics diagnostics() {
        return diagnostics;
    }

    public AccessLog accessLog() {
        return accessLog;
    }

    @Override
    public boolean draining() {
        return draining.get();
    }

    @Override
    public @Nullable Reload lastReload() {
        return lastReload;
    }
}
