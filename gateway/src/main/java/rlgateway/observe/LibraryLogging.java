package rlgateway.observe;

import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;
import rlgateway.rules.Events;

/** The SLF4J provider. Vert.x, Netty, dnsjava and Micrometer all find it, so their warnings become events. */
public final class LibraryLogging implements SLF4JServiceProvider {
    private static volatile Events events = Events.NONE;

    /** SLF4J is process-wide, so the latest call wins. Until the first, the libraries are silent. */
    public static void sendTo(Events target) {
        events = target;
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        return name -> new LibraryLogger(name, () -> events);
    }

    @Override
    public IMarkerFactory getMarkerFactory() {
        return new BasicMarkerFactory();
    }

    @Override
    public MDCAdapter getMDCAdapter() {
        return new NOPMDCAdapter();
    }

    @Override
    public String getRequestedApiVersion() {
        return "2.0";
    }

    @Override
    public void initialize() {}
}
