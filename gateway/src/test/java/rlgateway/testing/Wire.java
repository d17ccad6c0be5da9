package rlgateway.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.vertx.core.MultiMap;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.Arrays;

/** A loopback connection that sends exactly the bytes it is given, which no HTTP client library will. */
public final class Wire implements AutoCloseable {
    private final Socket socket;
    private final InputStream in;

    public Wire(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout((int) Await.DEADLINE.toMillis());
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
    }

    /** @param from the client's own address, within 127.0.0.0/8 */
    public static Wire connect(int port, String from) throws IOException {
        return new Wire(new Socket(InetAddress.getLoopbackAddress(), port, InetAddress.getByName(from), 0));
    }

    public Socket socket() {
        return socket;
    }

    public InputStream in() {
        return in;
    }

    public Wire send(String octets) throws IOException {
        socket.getOutputStream().write(octets.getBytes(ISO_8859_1));
        return this;
    }

    /** Sends a request head. It gets a Host header unless {@code headers}, which are whole lines, have one. */
    public Wire request(String method, String target, String... headers) throws IOException {
        StringBuilder head = new StringBuilder(method + " " + target + " HTTP/1.1\r\n");
        if (Arrays.stream(headers).noneMatch(line -> line.regionMatches(true, 0, "host:", 0, 5))) {
            head.append("Host: gateway.test\r\n");
        }
        for (String line : headers) {
            head.append(line).append("\r\n");
        }
        return send(head.append("\r\n").toString());
    }

    /** Reads a response's head and no more. */
    public Response head() throws IOException {
        String statusLine = line();
        if (statusLine == null) {
            throw new IOException("The connection closed without a response");
        }
        return new Response(
                Integer.parseInt(statusLine.split(" ", -1)[1]),
                statusLine,
                fields(),
                new byte[0],
                MultiMap.caseInsensitiveMultiMap(),
                true);
    }

    public Response response() throws IOException {
        Response head = head();
        if (head.status() < 200 || head.status() == 204 || head.status() == 304) {
            return head;
        }
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        boolean complete;
        try {
            complete = readBody(head, body);
        } catch (SocketException reset) {
            complete = false;
        }
        return new Response(
                head.status(), head.statusLine(), head.headers(), body.toByteArray(), head.trailers(), complete);
    }

    private boolean readBody(Response head, ByteArrayOutputStream body) throws IOException {
        if (head.header("content-length") != null) {
            int length = Integer.parseInt(head.header("content-length"));
            body.writeBytes(in.readNBytes(length));
            return body.size() == length;
        }
        if (head.header("transfer-encoding") == null) {
            in.transferTo(body);
            return true;
        }
        for (byte[] chunk = chunk(); chunk != null; chunk = chunk()) {
            if (chunk.length == 0) {
                head.trailers().addAll(fields());
                return true;
            }
            body.writeBytes(chunk);
        }
        return false;
    }

    /** The next chunk of a chunked body: empty for the last, null if the connection ended first. */
    public byte[] chunk() throws IOException {
        String size = line();
        if (size == null) {
            return null;
        }
        byte[] chunk = in.readNBytes(Integer.parseInt(size, 16));
        return chunk.length > 0 && line() == null ? null : chunk;
    }

    /** Header lines, up to the empty one. */
    public MultiMap fields() throws IOException {
        MultiMap fields = MultiMap.caseInsensitiveMultiMap();
        for (String line = line(); line != null && !line.isEmpty(); line = line()) {
            int colon = line.indexOf(':');
            fields.add(line.substring(0, colon), line.substring(colon + 1).trim());
        }
        return fields;
    }

    /** Null at the end of the stream. */
    public String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int octet = in.read(); octet != '\n'; octet = in.read()) {
            if (octet < 0) {
                return null;
            }
            line.append((char) octet);
        }
        return line.toString().stripTrailing();
    }

    /** Waits for the next byte, and tells whether the connection ended instead. */
    public boolean ends() throws IOException {
        try {
            return in.read() < 0;
        } catch (SocketException reset) {
            return true;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
