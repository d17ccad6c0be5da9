package rlgateway.observe;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/**
 * Extends the JVM's {@code ExitOnOutOfMemoryError} to direct memory. That error is thrown by Java code, so the JVM
 * overlooks it, and Netty takes it for one connection's failure: the process would live on and serve nobody.
 */
public final class OutOfMemory {
    /** The JVM's own, for a full heap. */
    private static final int EXIT_STATUS = 3;

    /** Causes can form a ring. */
    private static final int DEEPEST_CAUSE = 8;

    private OutOfMemory() {}

    /** Ends the process if a lack of memory is behind this failure, and the JVM was told to exit on that. */
    public static void exitIfBehind(@Nullable Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++) {
            if (cause instanceof OutOfMemoryError && exitIsWanted()) {
                // Not an event, since writing those takes direct memory.
                System.err.println("Terminating due to java.lang.OutOfMemoryError: " + cause.getMessage());
                Runtime.getRuntime().halt(EXIT_STATUS);
            }
            cause = cause.getCause();
        }
    }

    private static boolean exitIsWanted() {
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        return jvm != null
                && Boolean.parseBoolean(
                        jvm.getVMOption("ExitOnOutOfMemoryError").getValue());
    }
}
