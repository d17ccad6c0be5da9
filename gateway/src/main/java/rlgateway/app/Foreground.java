package rlgateway.app;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import rlgateway.config.InvalidConfiguration;

/** Runs a gateway as the process's purpose: SIGHUP reloads it; SIGTERM and SIGINT drain it. */
final class Foreground {
    private Foreground() {}

    /** Returns after the drain. */
    static void run(ConfigSource source, Consumer<Gateway> started)
            throws InvalidConfiguration, IOException, InterruptedException {
        // Before the start, so that an early signal waits for the gateway and does not kill it.
        CountDownLatch stop = new CountDownLatch(1);
        CompletableFuture<Gateway> running = new CompletableFuture<>();
        Signals.on("TERM", stop::countDown);
        Signals.on("INT", () -> {
            if (stop.getCount() == 0) {
                // Whoever presses Ctrl-C twice does not want to wait.
                Runtime.getRuntime().halt(130);
            }
            stop.countDown();
        });
        boolean reloads = Signals.on("HUP", () -> running.join().reload());
        try (Gateway gateway = Gateway.start(
                source, new FileOutputStream(FileDescriptor.out), new FileOutputStream(FileDescriptor.err))) {
            running.complete(gateway);
            if (!reloads) {
                gateway.diagnostics().warn("sighup_ignored", "advice", "start it without nohup, or set watch = true");
            }
            started.accept(gateway);
            stop.await();
            gateway.drain();
        }
    }
}
