package rlgateway.soak;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import rlgateway.testing.GatewayProcess;

/** What an idle gateway holds after a full collection. */
record Footprint(long heapKib, long directKib, long threads, long descriptors) {
    /** Code that runs for the first time late in a run leaves constants and caches behind. */
    private static final long HEAP_SLACK_KIB = 4 * 1024;

    /** Netty's pools keep some of what the busiest moment needed. */
    private static final long DIRECT_SLACK_KIB = 16 * 1024;

    /** The JVM's own account, since Netty's buffers bypass the counter that the metrics show. */
    private static final Pattern DIRECT = Pattern.compile("Other \\(reserved=\\d+KB, committed=(\\d+)KB");

    static Footprint of(GatewayProcess gateway) throws IOException, InterruptedException {
        gateway.jcmd("GC.run");
        GatewayProcess.Scrape metrics = gateway.scrape();
        Matcher direct = DIRECT.matcher(gateway.jcmd("VM.native_memory"));
        if (!direct.find()) {
            throw new IOException("jcmd did not report native memory");
        }
        return new Footprint(
                metrics.sum("jvm_memory_used_bytes{area=\"heap\",id=\"G1 Old Gen\"") / 1024,
                Long.parseLong(direct.group(1)),
                metrics.sum("jvm_threads_live_threads"),
                metrics.sum("process_files_open_files"));
    }

    boolean isBackAt(Footprint start) {
        return heapKib <= start.heapKib + HEAP_SLACK_KIB
                && directKib <= start.directKib + DIRECT_SLACK_KIB
                && threads <= start.threads
                && descriptors <= start.descriptors;
    }

    @Override
    public String toString() {
        return "heap %.1f MiB, direct %.1f MiB, %d threads, %d descriptors"
                .formatted(heapKib / 1024.0, directKib / 1024.0, threads, descriptors);
    }
}
