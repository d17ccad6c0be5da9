package rlgateway.app;

import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;

/** How every Vert.x instance of this process is set up. */
public final class VertxSettings {
    private VertxSettings() {}

    /** Call before any Vert.x class loads. */
    static void applyToProcess() {
        // Its resolver falls back to public servers; ours resolves every name that the gateway connects to.
        System.setProperty("vertx.disableDnsResolver", "true");
        // These cost time on every request, for features that the gateway does not use.
        System.setProperty("vertx.disableMetrics", "true");
        System.setProperty("vertx.disableContextTimings", "true");
        if (System.getProperty("io.netty.leakDetection.level") == null) {
            System.setProperty("io.netty.leakDetection.level", "disabled");
        }
    }

    /** Without a cache folder, so that the gateway runs on a read-only file system. */
    public static VertxOptions options() {
        return new VertxOptions()
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false));
    }
}
