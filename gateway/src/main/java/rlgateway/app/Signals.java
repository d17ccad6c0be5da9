package rlgateway.app;

import java.lang.reflect.Proxy;

/** Unix signals. Java's only API for them draws a compiler warning that cannot be suppressed, hence the reflection. */
final class Signals {
    private Signals() {}

    /** False if the system lacks the signal, or the process was started with it ignored. */
    static boolean on(String name, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object ours = Proxy.newProxyInstance(
                    Signals.class.getClassLoader(), new Class<?>[] {handler}, (self, method, arguments) -> {
                        action.run();
                        return null;
                    });
            Object before = signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), ours);
            return !handler.getField("SIG_IGN").get(null).equals(before);
        } catch (ReflectiveOperationException unsupported) {
            return false;
        }
    }
}
