package rlgateway.proxy;

import rlgateway.admission.Ticket;
import rlgateway.proxy.token.TokenVerifier;
import rlgateway.rules.Action;
import rlgateway.rules.Location;
import rlgateway.rules.Refusal;
import rlgateway.rules.Request;
import rlgateway.rules.RequestVariable;

/**
 * The life of a request: identify, match, check access, admit, then forward or answer. However it goes, it ends in
 * {@code Exchange.finish}, which settles and logs. A step that throws a {@link Refusal} has the client answered with it.
 */
final class Lifecycle {
    private Lifecycle() {}

    static void identify(Exchange exchange) throws Refusal {
        Request request = exchange.readHead().request();
        TokenVerifier tokens = exchange.setup().tokens();
        String token = tokens == null ? "" : RequestVariable.BEARER_TOKEN.value(request);
        if (tokens == null || token.isEmpty()) {
            match(exchange, request);
            return;
        }
        tokens.verify(token)
                .onSuccess(claims -> exchange.attempt(() -> {
                    request.verified(claims);
                    match(exchange, request);
                }));
    }

    private static void match(Exchange exchange, Request request) throws Refusal {
        Location location = request.target().isWholeServer()
                ? null
                : exchange.configuration().locations().match(request);
        if (location == null || location.isPreflight(request)) {
            Answers.options(exchange);
            return;
        }
        location.checkAccess(request);
        exchange.checkBodySize(location);
        admit(exchange, request, location);
    }

    private static void admit(Exchange exchange, Request request, Location location) throws Refusal {
        Ticket ticket = exchange.openTicket(request);
        ticket.decide(
                decision -> exchange.attempt(() -> {
                    exchange.decided(decision);
                    if (!decision.proceeds()) {
                        Answers.notAdmitted(exchange, request, location, decision);
                    } else if (location.action() instanceof Action.Respond respond) {
                        Answers.respond(exchange, request, respond.reply(), ticket);
                    } else if (location.action() instanceof Action.Forward forward) {
                        exchange.forward(forward, ticket);
                    }
                }),
                exchange::faulted);
    }
}
