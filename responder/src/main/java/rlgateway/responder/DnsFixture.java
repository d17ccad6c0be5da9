package rlgateway.responder;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.xbill.DNS.AAAARecord;
import org.xbill.DNS.ARecord;
import org.xbill.DNS.DClass;
import org.xbill.DNS.Flags;
import org.xbill.DNS.Message;
import org.xbill.DNS.Name;
import org.xbill.DNS.Rcode;
import org.xbill.DNS.Record;
import org.xbill.DNS.SRVRecord;
import org.xbill.DNS.Section;
import rlgateway.client.dns.ResolverSettings;
import rlgateway.client.dns.Service;

/** A name server, over UDP, whose records a test can change. It asks no other server. Thread-safe. */
public final class DnsFixture implements AutoCloseable {
    public enum Behaviour {
        ANSWER,
        SERVFAIL,
        SILENT
    }

    private final DatagramService socket;
    private final Map<Name, List<Record>> records = new ConcurrentHashMap<>();
    private final AtomicLong queries = new AtomicLong();
    private volatile Behaviour behaviour = Behaviour.ANSWER;

    /** On a free loopback port. */
    public DnsFixture() {
        this(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    public DnsFixture(InetSocketAddress listen) {
        socket = new DatagramService(listen);
        socket.serve("rl-responder-dns", this::handle);
    }

    public InetSocketAddress address() {
        return socket.address();
    }

    /** The default settings, with this as the only name server. */
    public ResolverSettings resolverSettings() {
        return ResolverSettings.DEFAULTS.withServers(List.of(address()));
    }

    /** Replaces all records of the name with A and AAAA records. DNS counts a TTL in whole seconds. */
    public void publish(String name, Duration ttl, InetAddress... addresses) {
        Name owner = absolute(name);
        records.put(
                owner,
                Arrays.stream(addresses)
                        .<Record>map(address -> address instanceof Inet4Address
                                ? new ARecord(owner, DClass.IN, ttl.toSeconds(), address)
                                : new AAAARecord(owner, DClass.IN, ttl.toSeconds(), address))
                        .toList());
    }

    /** Replaces all records of the name with SRV records. */
    public void publishServices(String name, Duration ttl, List<Service> services) {
        Name owner = absolute(name);
        records.put(
                owner,
                services.stream()
                        .<Record>map(service -> new SRVRecord(
                                owner, DClass.IN, ttl.toSeconds(), 0, 0, service.port(), absolute(service.target())))
                        .toList());
    }

    /** The name then gets NXDOMAIN. */
    public void remove(String name) {
        records.remove(absolute(name));
    }

    public void behave(Behaviour behaviour) {
        this.behaviour = behaviour;
    }

    /** How many queries have come, answered or not. */
    public long queries() {
        return queries.get();
    }

    @Override
    public void close() {
        socket.close();
    }

    private void handle(byte[] datagram, InetSocketAddress from) {
        Message query;
        try {
            query = new Message(datagram);
        } catch (IOException notDns) {
            return;
        }
        queries.incrementAndGet();
        Record question = query.getQuestion();
        if (behaviour == Behaviour.SILENT
                || question == null
                || query.getHeader().getFlag(Flags.QR)) {
            return;
        }
        var response = new Message(query.getHeader().getID());
        response.getHeader().setFlag(Flags.QR);
        response.getHeader().setFlag(Flags.AA);
        response.getHeader().setFlag(Flags.RA);
        response.addRecord(question, Section.QUESTION);
        List<Record> known = records.get(question.getName());
        if (behaviour == Behaviour.SERVFAIL) {
            response.getHeader().setRcode(Rcode.SERVFAIL);
        } else if (known == null) {
            response.getHeader().setRcode(Rcode.NXDOMAIN);
        } else {
            known.stream()
                    .filter(found -> found.getType() == question.getType())
                    .forEach(found -> response.addRecord(found, Section.ANSWER));
        }
        socket.send(response.toWire(), from);
    }

    private static Name absolute(String name) {
        return Name.fromConstantString(name.endsWith(".") ? name : name + ".");
    }
}
