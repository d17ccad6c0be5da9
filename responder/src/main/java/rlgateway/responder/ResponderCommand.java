package rlgateway.responder;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "rl-responder",
        sortOptions = false,
        showDefaultValues = true,
        description = {
            "A stand-in Ratelimitly service and its DNS, for tests and staging drills. Not a production server.",
            "The key comes from RATELIMITLY_AUTH_KEY (use only synthetic ones), or is made and printed.",
            "Prints one JSON event a line. Type a mode on standard input to switch to it."
        })
public final class ResponderCommand implements Callable<Integer> {
    private static final Pattern DURATION = Pattern.compile("([0-9]{1,6}) ?(ms|s)");

    @Option(
            names = "--listen",
            paramLabel = "ADDR",
            defaultValue = "127.0.0.1:0",
            description = "The first server; others take the next ports.")
    private InetSocketAddress listen = address("127.0.0.1:0");

    @Option(names = "--dns", paramLabel = "ADDR", defaultValue = "127.0.0.1:0", description = "The name server.")
    private InetSocketAddress dns = address("127.0.0.1:0");

    @Option(names = "--tenant", paramLabel = "NAME", description = "The domain that lists the servers.")
    private String tenant = "tenant.example.test";

    @Option(names = "--servers", paramLabel = "N", description = "How many servers.")
    private int servers = 1;

    @Option(names = "--mode", paramLabel = "MODE", description = "One of ${COMPLETION-CANDIDATES}.")
    private Mode mode = Mode.REAL;

    @Option(names = "--delay", paramLabel = "D", defaultValue = "0ms", description = "Holds each answer back.")
    private Duration delay = Duration.ZERO;

    @Option(names = "--advertise", paramLabel = "IP", description = "What DNS lists, if not the --listen address.")
    private @Nullable InetAddress advertise;

    @Option(names = "--quiet", description = "Prints no event per datagram, as for a benchmark.")
    private boolean quiet;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    @SuppressWarnings("UnusedVariable") // picocli reads it.
    private boolean help;

    public static void main(String[] args) {
        System.exit(new CommandLine(new ResponderCommand())
                .registerConverter(InetSocketAddress.class, ResponderCommand::address)
                .registerConverter(Duration.class, ResponderCommand::duration)
                .registerConverter(Mode.class, ResponderCommand::mode)
                .execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        var events = new JsonEvents(new PrintWriter(System.out, false, StandardCharsets.UTF_8));
        String givenKey = System.getenv("RATELIMITLY_AUTH_KEY");
        boolean ownKey = givenKey == null || givenKey.isBlank();
        try (Responder responder = Responder.builder()
                .key(ownKey ? null : givenKey)
                .listen(listen)
                .advertise(advertise)
                .dns(dns)
                .tenant(tenant)
                .servers(servers)
                .mode(mode)
                .events(quiet ? new ResponderEvents() {} : events)
                .start()) {
            responder.delay(delay);
            events.ready(responder, mode, ownKey);
            followModes(responder, events);
            // Started in the background, it has no input, and serves until it is signalled.
            new CountDownLatch(1).await();
            return 0;
        } catch (IllegalArgumentException | UncheckedIOException e) {
            System.err.println("rl-responder: " + e.getMessage());
            return 1;
        }
    }

    private static void followModes(Responder responder, JsonEvents events) throws IOException {
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            try {
                if (!line.isBlank()) {
                    Mode next = Mode.parse(line);
                    responder.mode(next);
                    events.mode(next);
                }
            } catch (IllegalArgumentException unknown) {
                events.error(String.valueOf(unknown.getMessage()));
            }
        }
    }

    private static InetSocketAddress address(String text) {
        try {
            URI uri = new URI("udp://" + text).parseServerAuthority();
            var address = new InetSocketAddress(uri.getHost(), uri.getPort());
            if (address.isUnresolved()) {
                throw new TypeConversionException(uri.getHost() + " has no address");
            }
            return address;
        } catch (IllegalArgumentException | URISyntaxException e) {
            throw new TypeConversionException("write an address and a port, like 127.0.0.1:5353");
        }
    }

    private static Mode mode(String text) {
        try {
            return Mode.parse(text);
        } catch (IllegalArgumentException unknown) {
            throw new TypeConversionException(unknown.getMessage());
        }
    }

    private static Duration duration(String text) {
        Matcher parts = DURATION.matcher(text);
        if (!parts.matches()) {
            throw new TypeConversionException("write a whole number and a unit, like 20ms or 1s");
        }
        return Duration.ofMillis(
                Long.parseLong(parts.group(1)) * (parts.group(2).equals("s") ? 1000 : 1));
    }
}
