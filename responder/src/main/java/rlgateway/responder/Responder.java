package rlgateway.responder;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import rlgateway.client.discovery.Discovery;
import rlgateway.client.dns.Service;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;
import rlgateway.client.key.Dialect;
import rlgateway.client.wire.Codec;
import rlgateway.client.wire.Pdu;

/**
 * Stand-in Ratelimitly servers and the DNS that lists them, for tests and staging drills. It is not a production server:
 * its state is in memory, and it knows one key, which should be synthetic. Thread-safe.
 */
public final class Responder implements AutoCloseable {
    /** So many SRV records fit one DNS datagram. */
    private static final int MOST_SERVERS = 16;
    /** Short, so that clients soon see a change of mode. */
    private static final Duration TTL = Duration.ofSeconds(1);
    /** A server ID is its start time in seconds since this moment, above 23 other bits. */
    private static final Instant ID_EPOCH = Instant.parse("2025-01-01T00:00:00Z");

    private final String keyText;
    private final ApiKey key;
    private final String tenant;
    private final InetAddress advertised;
    private final DnsFixture dns;
    private final List<StandInServer> servers = new ArrayList<>();
    private long nextId = Duration.between(ID_EPOCH, Instant.now()).toSeconds() << 23;
    private Mode mode = Mode.REAL;

    private Responder(Builder settings) {
        keyText = settings.keyText != null ? settings.keyText : ApiKey.synthetic(Auth.AES, Dialect.CURRENT_1, 1);
        key = ApiKey.parse(keyText);
        tenant = settings.tenant;
        advertised = settings.advertise != null ? settings.advertise : settings.listen.getAddress();
        if (advertised.isAnyLocalAddress()) {
            throw new IllegalArgumentException("DNS cannot list a wildcard address; name the address to advertise");
        }
        Codec.warmUp(key);
        dns = new DnsFixture(settings.dns);
        try {
            int port = settings.listen.getPort();
            for (int i = 0; i < settings.servers; i++) {
                var listen = new InetSocketAddress(settings.listen.getAddress(), port == 0 ? 0 : port + i);
                servers.add(new StandInServer(key, nextId++, listen, settings.nanos, settings.events));
            }
            mode(settings.mode);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** One server in mode {@code real} with a new AES key, on free loopback ports. */
    public static Responder start() {
        return builder().start();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The key as a client must be given it. */
    public String keyText() {
        return keyText;
    }

    public ApiKey key() {
        return key;
    }

    public String tenant() {
        return tenant;
    }

    public DnsFixture dns() {
        return dns;
    }

    /** In the order of their start, which is oldest first until one is restarted. */
    public List<StandInServer> servers() {
        return List.copyOf(servers);
    }

    /** Sets the mode of every server and of DNS. */
    public synchronized void mode(Mode mode) {
        this.mode = mode;
        servers.forEach(server -> server.mode(mode));
        publish();
    }

    public void delay(Duration delay) {
        servers.forEach(server -> server.delay(delay));
    }

    /** As a real restart: the server loses its state and comes back as the youngest, under a new ID and name. */
    public synchronized void restart(StandInServer server) {
        dns.remove(target(server));
        server.reset(nextId++);
        publish();
    }

    /** Back to mode {@code real}, no delay and no state, under the same IDs, so that tests can share one responder. */
    public synchronized void reset() {
        servers.forEach(server -> server.reset(server.id()));
        delay(Duration.ZERO);
        mode(Mode.REAL);
    }

    /** The requests that the first server has lately received, replays included. */
    public List<Pdu.RateRequest> requests() {
        return receivedOf(Pdu.RateRequest.class);
    }

    /** The latency samples that the first server has lately received. */
    public List<Pdu.ReportBlock> samples() {
        return receivedOf(Pdu.LatencyReport.class).stream()
                .flatMap(report -> report.reports().stream())
                .toList();
    }

    @Override
    public void close() {
        servers.forEach(StandInServer::close);
        dns.close();
    }

    private <T> List<T> receivedOf(Class<T> kind) {
        return servers.get(0).received().stream()
                .map(Received::pdu)
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    private void publish() {
        var services = new ArrayList<Service>();
        for (StandInServer server : servers) {
            services.add(new Service(target(server), server.address().getPort()));
            if (mode == Mode.NO_ADDRESS) {
                dns.remove(target(server));
            } else {
                dns.publish(target(server), TTL, advertised);
            }
        }
        if (mode == Mode.NO_SRV) {
            dns.remove(Discovery.serviceName(tenant));
        } else {
            dns.publishServices(Discovery.serviceName(tenant), TTL, services);
        }
        dns.behave(mode == Mode.DNS_TIMEOUT ? DnsFixture.Behaviour.SILENT : DnsFixture.Behaviour.ANSWER);
    }

    private String target(StandInServer server) {
        return "s-" + Long.toUnsignedString(server.id()) + "." + tenant;
    }

    public static final class Builder {
        private InetSocketAddress listen = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        private InetSocketAddress dns = listen;
        private String tenant = "tenant.example.test";
        private int servers = 1;
        private Mode mode = Mode.REAL;
        private ResponderEvents events = new ResponderEvents() {};
        private LongSupplier nanos = System::nanoTime;
        private @Nullable String keyText;
        private @Nullable InetAddress advertise;

        private Builder() {}

        /** Further servers take the following ports. With port 0 each takes a free one. */
        public Builder listen(InetSocketAddress listen) {
            this.listen = listen;
            return this;
        }

        /** The address that DNS gives for the servers, if it is not the one they listen on. */
        public Builder advertise(@Nullable InetAddress advertise) {
            this.advertise = advertise;
            return this;
        }

        public Builder dns(InetSocketAddress dns) {
            this.dns = dns;
            return this;
        }

        public Builder tenant(String tenant) {
            this.tenant = tenant;
            return this;
        }

        public Builder servers(int servers) {
            if (servers < 1 || servers > MOST_SERVERS) {
                throw new IllegalArgumentException("the number of servers must be from 1 to " + MOST_SERVERS);
            }
            this.servers = servers;
            return this;
        }

        public Builder mode(Mode mode) {
            this.mode = mode;
            return this;
        }

        /** Null makes a new synthetic key. */
        public Builder key(@Nullable String keyText) {
            this.keyText = keyText;
            return this;
        }

        /** The monotonic clock of windows and samples, which a test can move in place of waiting. */
        public Builder clock(LongSupplier nanos) {
            this.nanos = nanos;
            return this;
        }

        public Builder events(ResponderEvents events) {
            this.events = events;
            return this;
        }

        /** @throws java.io.UncheckedIOException if an address cannot be bound */
        public Responder start() {
            return new Responder(this);
        }
    }
}
