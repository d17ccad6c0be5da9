package rlgateway.app;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import rlgateway.responder.Responder;

/** The engine that the demo runs on. For Ratelimitly it starts two stand-in servers and their DNS, on loopback. */
final class DemoEngine implements AutoCloseable {
    enum Type {
        LOCAL,
        RATELIMITLY
    }

    private final @Nullable Responder responder;

    DemoEngine(Type type) {
        responder = type == Type.RATELIMITLY ? Responder.builder().servers(2).start() : null;
    }

    /** Adds its settings to the demo's configuration file, and its key to the variables that the file is read with. */
    void configure(Path file, Map<String, String> variables) throws IOException {
        if (responder != null) {
            InetSocketAddress dns = responder.dns().address();
            // A longer unit than the default, since the stand-in shares this machine with everything else.
            String settings = """

                    engine { type = ratelimitly, tenant = "%s", policy.unit = 100ms }
                    resolver.servers = ["%s"]
                    """.formatted(
                            responder.tenant(),
                            NetUtil.toSocketAddressString(dns.getAddress().getHostAddress(), dns.getPort()));
            Files.writeString(file, settings, StandardOpenOption.APPEND);
            variables.put("RATELIMITLY_AUTH_KEY", responder.keyText());
        }
    }

    /** How a closed guard opens again on this engine, and the shell command that waits for it. */
    String recovery() {
        return responder == null
                ? "Once the backend is fast again, a probe opens the guard:\n  sleep 1"
                : "Once the slow samples have expired, the guard opens:\n  sleep 10";
    }

    @Override
    public void close() {
        if (responder != null) {
            responder.close();
        }
    }
}
