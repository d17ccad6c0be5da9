package rlgateway.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** Single requests, for what a load generator does not tell. */
final class Probe {
    private Probe() {}

    static Socket connect(int port) throws IOException {
        var socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(10_000);
        return socket;
    }

    static int status(int port, String target) throws IOException {
        try (Socket socket = connect(port)) {
            return status(socket, target);
        }
    }

    static int status(Socket socket, String target) throws IOException {
        String request = "GET " + target + " HTTP/1.1\r\nHost: api.example.test\r\nX-Api-Key: probe\r\n\r\n";
        socket.getOutputStream().write(request.getBytes(US_ASCII));
        String start = new String(socket.getInputStream().readNBytes("HTTP/1.1 200".length()), US_ASCII);
        return Integer.parseInt(Lab.find(" (\\d{3})", start));
    }
}
