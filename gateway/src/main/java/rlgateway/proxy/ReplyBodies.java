package rlgateway.proxy;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import java.util.Locale;
import java.util.function.UnaryOperator;
import rlgateway.rules.Request;
import rlgateway.rules.Template;

/** Fills in the body of a {@code respond} or {@code deny}, such that a client's text in it stays text. */
final class ReplyBodies {
    private ReplyBodies() {}

    /** @param headers the response's, which get a content type if they have none */
    static Buffer render(Template body, Request request, MultiMap headers) {
        if (!headers.contains(HttpHeaders.CONTENT_TYPE)) {
            headers.set(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8");
        }
        if (!body.variables().isEmpty()) {
            headers.set("X-Content-Type-Options", "nosniff");
        }
        String type = headers.get(HttpHeaders.CONTENT_TYPE).toLowerCase(Locale.ROOT);
        UnaryOperator<String> escape = UnaryOperator.identity();
        if (type.contains("json") || type.contains("javascript")) {
            escape = text -> new String(JsonStringEncoder.getInstance().quoteAsString(text));
        } else if (type.contains("html") || type.contains("xml")) {
            escape = ReplyBodies::escapeMarkup;
        }
        return Buffer.buffer(body.renderEscaped(request, escape));
    }

    private static String escapeMarkup(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }
}
