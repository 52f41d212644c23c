-- The signs of more to come that a browser has shown to mean nothing on a server.
CREATE TABLE idle_signs (
    server TEXT NOT NULL,
    sign TEXT NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (server, sign)
);
