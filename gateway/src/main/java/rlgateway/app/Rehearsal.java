package rlgateway.app;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import rlgateway.config.ConfigLoader;
import rlgateway.config.InvalidConfiguration;

/** Starts a gateway on loopback, uses it and stops. The launcher's class-data archive holds the classes this loads. */
public final class Rehearsal {
    private static final String CONFIGURATION = """
            listen = "127.0.0.1:0"
            admin.listen = "127.0.0.1:0"
            workers = 1
            buckets.once { key = "$remote_addr", rate = "1/min" }
            trackers.backend { ttl = 10s }
            guards.fast { tracker = backend, threshold = 10s }
            locations = [ { path = "/", upstream = "%s", buckets = [once], guards = [fast], reports = [backend] } ]
            """;

    private Rehearsal() {}

    public static void main(String[] arguments) throws InvalidConfiguration, IOException {
        VertxSettings.applyToProcess();
        OutputStream nowhere = OutputStream.nullOutputStream();
        Path file = Files.createTempFile("rl-gateway-rehearsal", ".conf");
        try (DemoBackend backend = new DemoBackend()) {
            Files.writeString(file, CONFIGURATION.formatted(backend.url()));
            Main.commandLine().execute("check", file.toString());
            try (Gateway gateway = Gateway.start(() -> ConfigLoader.load(file, Map.of()), nowhere, nowhere)) {
                int port = gateway.addresses().get(0).port();
                // One is forwarded and one denied.
                request(port);
                request(port);
            }
        } finally {
            Files.delete(file);
        }
        System.exit(0);
    }

    private static void request(int port) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(30_000);
            socket.getOutputStream()
                    .write("GET / HTTP/1.1\r\nHost: rehearsal\r\nConnection: close\r\n\r\n".getBytes(US_ASCII));
            socket.getInputStream().readAllBytes();
        }
    }
}
