package rlgateway.app.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Objects;
import rlgateway.observe.Sha256;

/** The status page as one document, under a policy that lets it run its own script and style and nothing else. */
final class StatusPage {
    private static final String STYLE = read("status.css");
    private static final String SCRIPT = read("status.js");

    private static final String HTML =
            read("status.html").replace("<style>", "<style>" + STYLE).replace("<script>", "<script>" + SCRIPT);

    private static final String POLICY = "default-src 'none'; style-src " + source(STYLE) + "; script-src "
            + source(SCRIPT) + "; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none';"
            + " frame-ancestors 'none'; require-trusted-types-for 'script'";

    private StatusPage() {}

    static void send(RoutingContext context) {
        context.response()
                .putHeader("Content-Type", "text/html; charset=utf-8")
                .putHeader("Content-Security-Policy", POLICY)
                .end(HTML);
    }

    private static String read(String name) {
        try (InputStream in = Objects.requireNonNull(StatusPage.class.getResourceAsStream(name))) {
            // A browser takes the digest after it has dropped the carriage returns of a Windows checkout.
            return new String(in.readAllBytes(), UTF_8).replace("\r", "");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static String source(String inline) {
        return "'sha256-"
                + Base64.getEncoder().encodeToString(Sha256.newDigest().digest(inline.getBytes(UTF_8))) + "'";
    }
}
