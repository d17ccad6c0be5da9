package rlgateway.soak;

import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.security.GeneralSecurityException;
import java.util.SplittableRandom;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import rlgateway.soak.Errand.Manner;
import rlgateway.testing.Response;
import rlgateway.testing.Wire;

/** HTTP/1.0, 1.1 and WebSocket, byte by byte, in the clear or under TLS. */
final class Http1Client implements Client {
    private final Books books;
    private final SplittableRandom random;
    private final int port;
    private final SSLContext tls;
    private final boolean old;
    private Socket socket;
    private Wire wire;

    /** @param old speaks HTTP/1.0 */
    Http1Client(Books books, SplittableRandom random, int port, boolean secure, boolean old)
            throws GeneralSecurityException {
        this.books = books;
        this.random = random;
        this.port = port;
        this.old = old;
        tls = secure ? SSLContext.getInstance("TLS") : null;
        if (secure) {
            tls.init(null, InsecureTrustManagerFactory.INSTANCE.getTrustManagers(), null);
        }
    }

    @Override
    public void perform(Errand errand) throws IOException, InterruptedException {
        try {
            connect();
        } catch (IOException failure) {
            books.notConnected();
            socket.close();
            return;
        }
        boolean webSocket = !old && errand.sent() == 0 && !errand.path().equals("/h2c") && random.nextInt(30) == 0;
        String kind = (webSocket ? "ws" : old ? "h10" : "h11") + (tls == null ? "" : "s");
        Trip trip = books.begin(kind, errand.method(), errand.target());
        boolean reusable = false;
        try {
            if (webSocket) {
                chat(errand, trip);
            } else {
                reusable = send(errand, trip) && read(errand, trip);
            }
        } catch (SocketTimeoutException hang) {
            books.check(false, "a request hung", trip);
        } catch (IOException cut) {
            trip.ending = Trip.Ending.CUT;
        }
        if (!reusable || random.nextInt(50) == 0) {
            hangUp();
        }
    }

    private void connect() throws IOException {
        if (wire == null) {
            socket = new Socket();
            // Small, so that a slow reader holds the gateway back.
            socket.setReceiveBufferSize(32 * 1024);
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            wire = new Wire(tls == null ? socket : secured());
            socket.setSoTimeout((int) Soak.PATIENCE.toMillis());
        }
    }

    private Socket secured() throws IOException {
        SSLSocket secured = (SSLSocket) tls.getSocketFactory().createSocket(socket, "localhost", port, true);
        secured.startHandshake();
        return secured;
    }

    private String head(Errand errand, Trip trip) {
        return "%s %s HTTP/1.%d\r\nHost: localhost\r\nX-Request-Id: %s\r\nX-Key: %s\r\n"
                .formatted(errand.method(), errand.target(), old ? 0 : 1, trip.id, errand.key());
    }

    /** False if it has left. */
    private boolean send(Errand errand, Trip trip) throws IOException, InterruptedException {
        String body = Trip.body(trip.id, errand.sent());
        boolean chunked = !old && !body.isEmpty() && random.nextBoolean();
        String whole = head(errand, trip)
                + (chunked
                        ? "Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n".formatted(body.length(), body)
                        : "Content-Length: " + body.length() + "\r\n\r\n" + body);
        switch (errand.manner()) {
            case SLOW_WRITER -> {
                for (int at = 0; at < whole.length(); at += whole.length() / 8) {
                    wire.send(whole.substring(at, Math.min(whole.length(), at + whole.length() / 8)));
                    Thread.sleep(random.nextInt(80));
                }
            }
            case LEAVE_MID_UPLOAD -> wire.send(whole.substring(0, whole.length() - body.length() / 2));
            default -> wire.send(whole);
        }
        switch (errand.manner()) {
            case RESET_AT_ONCE -> {
                trip.ending = Trip.Ending.RESET;
                socket.setSoLinger(true, 0);
                socket.close();
            }
            case LEAVE_EARLY, LEAVE_MID_UPLOAD -> {
                Thread.sleep(random.nextInt(2) * random.nextLong(60));
                trip.ending = Trip.Ending.LEFT;
            }
            default -> {
                return true;
            }
        }
        return false;
    }

    /** True if the connection can take another request. */
    private boolean read(Errand errand, Trip trip) throws IOException, InterruptedException {
        if (errand.manner() == Manner.LEAVE_MID_RESPONSE) {
            Response head = wire.head();
            books.answered(trip, head.status(), head::header);
            trip.ending = Trip.Ending.LEFT;
            return false;
        }
        if (errand.manner() == Manner.SLOW_READER) {
            Thread.sleep(random.nextInt(1500));
        }
        Response response = wire.response();
        books.answered(trip, response.status(), response::header);
        books.received(trip, response.bytes(), errand.size(), response.complete());
        return response.complete() && !old && !"close".equalsIgnoreCase(response.header("Connection"));
    }

    private void chat(Errand errand, Trip trip) throws IOException, InterruptedException {
        wire.send(head(errand, trip) + "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                + "Sec-WebSocket-Key: c29hay1zb2FrLXNvYWstcw==\r\n\r\n");
        Response response = wire.response();
        books.answered(trip, response.status(), response::header);
        for (int left = random.nextInt(10); left > 0 && response.status() == 101; left--) {
            // One text frame of 100 bytes, under a mask of zeros.
            wire.send("\u0081\u00e4\0\0\0\0" + Trip.body(trip.id, 100));
            if (wire.in().read() != 0x81 || wire.in().read() != 100) {
                return;
            }
            books.check(Trip.startsBodyOf(trip.id, wire.in().readNBytes(100)), "a tunnel had another's bytes", trip);
            Thread.sleep(random.nextInt(60));
        }
        trip.ending = Trip.Ending.LEFT;
    }

    @Override
    public void hangUp() {
        try {
            if (wire != null) {
                wire = null;
                socket.close();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
