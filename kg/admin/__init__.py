"""Operations about the server itself."""
